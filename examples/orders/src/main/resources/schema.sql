CREATE TABLE IF NOT EXISTS orders (
  id     uuid PRIMARY KEY,
  cart   text NOT NULL,
  cents  bigint NOT NULL,
  status text NOT NULL
);

-- The payment provider's books. They have no key, so nothing here prevents a double charge.
CREATE TABLE IF NOT EXISTS charges (
  order_id uuid NOT NULL,
  cents    bigint NOT NULL
);
