<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.rubato</groupId>
    <artifactId>rubato-user-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../.mvn/parent.xml</relativePath>
  </parent>

  <artifactId>rubato-jcstress</artifactId>
  <description>With no goal, Maven runs the stress tests and checks their outcomes.</description>

  <properties>
    <jcstress.version>0.16</jcstress.version>
    <!-- A regular expression for the cases to run, and about how long each of them runs. -->
    <cases>.*</cases>
    <seconds>5</seconds>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rubato</groupId>
      <artifactId>rubato</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>compile exec:exec</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths>
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <workingDirectory>${project.build.directory}</workingDirectory>
          <!-- The first two flags are for jcstress's own use of Unsafe and JNA. -->
          <commandlineArgs>
            --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED
            -classpath %classpath dev.rubato.jcstress.Proof
            -t "${cases}" -iters ${seconds} -time 1000 -strideSize 64 -strideCount 4
            -c 2 -af LOCAL -sc false -pth false -jvmArgs "-XX:+StressGCM -XX:+StressLCM"
          </commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
