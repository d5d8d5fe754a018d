package dev.rubato.examples.servers;

import dev.rubato.RubyThread;
import dev.rubato.sharing.Trusted;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/**
 * A listening socket on loopback, which all workers share until the shutdown closes it.
 *
 * @param latecomers the clients that had connected by then, and that no worker had accepted
 */
record Listener(
    Trusted<ServerSocketChannel> channel,
    int port,
    Shutdown shutdown,
    Trusted<Queue<Socket>> latecomers,
    CountDownLatch closed) {
  private static final int BACKLOG = 4096;

  @FunctionalInterface
  interface Handler {
    void handle(Socket socket) throws IOException, InterruptedException;
  }

  /** Port 0 takes any that is free. */
  static Listener open(int port, Shutdown shutdown) throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open();
    channel.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG);
    channel.configureBlocking(false);
    Listener listener =
        new Listener(
            Trusted.of(channel),
            channel.socket().getLocalPort(),
            shutdown,
            Trusted.of(new ConcurrentLinkedQueue<>()),
            new CountDownLatch(1));
    RubyThread.start(listener::closeAtShutdown);
    return listener;
  }

  /** Closing resets the clients in the kernel's backlog, so it takes those out first. */
  private void closeAtShutdown() throws IOException, InterruptedException {
    shutdown.latch().await();
    try (ServerSocketChannel listening = channel.get()) {
      while (listening.isRegistered()) { // Until then, a close would leave the backlog open.
        Thread.sleep(1);
      }
      for (int taken = 0; taken <= BACKLOG; taken++) {
        SocketChannel client = tryAccept();
        if (client == null) {
          break;
        }
        latecomers.get().add(client.socket());
      }
    } finally {
      closed.countDown();
    }
  }

  void acceptEach(Handler handler) throws IOException, InterruptedException {
    acceptWhile(() -> true, handler);
  }

  /**
   * Each caller waits on its own selector. A blocking accept holds the channel's lock, so a worker
   * that was busy when its turn came would keep all others from accepting.
   */
  void acceptWhile(BooleanSupplier wanted, Handler handler)
      throws IOException, InterruptedException {
    try (Selector selector = Selector.open()) {
      while (!shutdown.isRequested() && wanted.getAsBoolean()) {
        SocketChannel client = tryAccept();
        if (client != null) {
          handler.handle(client.socket());
        } else {
          awaitClient(selector);
        }
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
    } catch (ClosedChannelException e) {
      if (!shutdown.isRequested()) {
        throw e;
      }
    }
    while (wanted.getAsBoolean()) {
      closed.await();
      Socket late = latecomers.get().poll();
      if (late == null) {
        return;
      }
      handler.handle(late);
    }
  }

  /**
   * Registers only while it waits, because a channel stays open for as long as it is registered.
   */
  private void awaitClient(Selector selector) throws IOException {
    SelectionKey key = channel.get().register(selector, SelectionKey.OP_ACCEPT);
    selector.select(_ -> {}, Shutdown.TICK.toMillis());
    // A fiber that registers takes this lock, and then an inner one that leaving takes too. If it
    // had to wait for that, it would keep this one from all workers while its own computed.
    synchronized (channel.get().blockingLock()) {
      key.cancel();
      selector.selectNow();
    }
  }

  private SocketChannel tryAccept() throws ClosedChannelException, InterruptedException {
    try {
      return channel.get().accept();
    } catch (ClosedChannelException e) {
      throw e;
    } catch (IOException outOfDescriptors) {
      System.err.println("cannot accept: " + outOfDescriptors.getMessage());
      Thread.sleep(Shutdown.TICK);
      return null;
    }
  }
}
