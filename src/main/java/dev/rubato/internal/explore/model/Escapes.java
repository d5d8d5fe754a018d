package dev.rubato.internal.explore.model;

import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parts of the JDK that the explorer cannot control, and so reports. */
enum Escapes {
  FILES("real I/O", false),
  NETWORK("real I/O", true),
  THREADS("threads that the JDK starts", true),
  COLLECTOR("the garbage collector", true);

  private static final NameSet FILE_CLASSES =
      NameSet.of(
          """
          java.io.FileInputStream java.io.FileOutputStream java.io.FileReader java.io.FileWriter
          java.io.RandomAccessFile java.io.Console java.nio.file.Files java.nio.channels.FileChannel
          java.util.zip.ZipFile java.util.jar.JarFile
          """);

  private static final NameSet NETWORK_CLASSES =
      NameSet.of(
          """
          java.net.Socket* java.net.ServerSocket* java.net.DatagramSocket* java.net.MulticastSocket*
          java.net.URLConnection* java.net.HttpURLConnection* java.net.http.HttpClient*
          java.net.http.WebSocket* java.nio.channels.* java.nio.file.WatchService* javax.net.*
          java.rmi.* java.sql.DriverManager* com.sun.net.httpserver.HttpServer* java.lang.Process*
          java.io.Piped*
          """);

  private static final NameSet THREAD_CLASSES =
      NameSet.of(
          """
          java.util.concurrent.StructuredTaskScope* java.awt.EventQueue* javax.swing.*
          """);

  private static final NameSet FILE_QUERIES =
      NameSet.of("exists length delete createNewFile mkdir mkdirs renameTo list listFiles");

  private static final Pattern OPENERS =
      Pattern.compile(
          "java.io.Print\\w+\\(Ljava/(lang/String|io/File);|java.util.Scanner\\(Ljava/(io/File|nio/file/Path);");

  final String description;

  /** Whether something may still happen after the call has returned or unmounted. */
  final boolean goesOnOutside;

  Escapes(String description, boolean goesOnOutside) {
    this.description = description;
    this.goesOnOutside = goesOnOutside;
  }

  static @Nullable Escapes of(Member member) {
    String owner = member.owner();
    String method = member.name();
    boolean opensFile =
        method.equals("<init>") && OPENERS.matcher(owner + member.descriptor()).lookingAt();
    if (opensFile
        || FILE_CLASSES.contains(owner)
        || (owner.equals("java.io.File") && FILE_QUERIES.contains(method))) {
      return FILES;
    }
    if (owner.endsWith("Exception")
        || method.startsWith("getLocal")
        || (owner.equals("java.nio.channels.Channels") && method.equals("newChannel"))
        || (owner.startsWith("java.lang.ProcessHandle") && !method.matches("destroy.*|onExit"))
        || (owner.startsWith("java.lang.ProcessBuilder") && !method.startsWith("start"))) {
      return null;
    }
    if (NETWORK_CLASSES.contains(owner)
        || (owner.equals("java.net.URL") && method.startsWith("open"))
        || (owner.equals("java.lang.Runtime") && method.equals("exec"))) {
      return NETWORK;
    }
    if (THREAD_CLASSES.contains(owner)) {
      return THREADS;
    }
    return owner.equals("java.lang.ref.ReferenceQueue") && method.equals("remove")
        ? COLLECTOR
        : null;
  }
}
