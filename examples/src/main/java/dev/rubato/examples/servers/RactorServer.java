package dev.rubato.examples.servers;

import dev.rubato.RubyThread;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.Owned;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;

/**
 * One Ractor accepts connections and moves each to the next worker, which gives it a thread. The
 * workers share this record, their configuration, and nothing that they could change.
 */
public record RactorServer(Size size) implements Server {
  /** Serves the demo. {@code --threads} limits how many of a worker's are in the app at once. */
  public static void main(String[] args) throws Exception {
    Server.launch(new Flags(args), new Size(CORES, 16), RactorServer::new);
  }

  @Override
  public void serve(Listener listener, App app) throws InterruptedException {
    List<Ractor<Owned<Socket>, Void>> workers = size.startWorkers(app, this::work);
    List<Ractor<?, ?>> all = new ArrayList<>(workers);
    // It is stopped first, so that it never sends to a worker that has been.
    all.addFirst(Ractor.builder().name("acceptor").spawn(_ -> deal(listener, workers)));
    listener.shutdown().oversee(all);
  }

  private static void deal(Listener listener, List<Ractor<Owned<Socket>, Void>> workers)
      throws Exception {
    Queue<Ractor<Owned<Socket>, Void>> turns = new ArrayDeque<>(workers);
    try {
      listener.acceptEach(
          socket -> {
            Ractor<Owned<Socket>, Void> worker = turns.remove();
            worker.send(Owned.adopt(socket));
            turns.add(worker);
          });
    } finally {
      workers.forEach(Ractor::finish);
    }
  }

  private void work(App app, Port<Owned<Socket>> inbox) throws InterruptedException {
    Semaphore places = new Semaphore(size.threads(), true);
    App limited =
        request -> {
          RubyThread.pass(); // Or a quick client would keep the lock for a whole timeslice.
          places.acquire();
          try {
            return app.call(request);
          } finally {
            places.release();
          }
        };
    Clients clients = new Clients();
    for (Owned<Socket> box : inbox) {
      Socket socket = box.take();
      RubyThread.start(() -> clients.serve(socket, limited));
    }
    clients.finish();
    // A join would rethrow the crash of one connection, and so end all the others.
    while (RubyThread.list().size() > 1) {
      RubyThread.sleep(Shutdown.TICK);
    }
  }
}
