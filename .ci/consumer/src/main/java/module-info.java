module consumer {
  requires dev.rubato;

  opens consumer.messages to
      dev.rubato;
}
