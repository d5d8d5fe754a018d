package dev.rubato.examples.servers;

import dev.rubato.examples.servers.Server.Size;

class VirtualThreadsTest extends ServerContract {
  @Override
  Server server(Size size) {
    return new VirtualThreads();
  }
}
