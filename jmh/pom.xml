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

  <artifactId>rubato-jmh</artifactId>
  <name>Rubato benchmarks</name>

  <properties>
    <!-- Not release, which forbids the export that the raw Continuation peer needs. -->
    <maven.compiler.release/>
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <jmh.version>1.37</jmh.version>
    <kotlin.version>2.4.21</kotlin.version>
    <!-- So that no compiler stays behind to run beside the benchmarks. -->
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
    <!-- JMH's command line, such as -Djmh.args="Fiber -prof gc". -->
    <jmh.args/>
    <!-- The sections of the comparison to run again, such as -Dsections="ask pool". Empty is all. -->
    <sections/>
    <!-- With -Dsmoke, each benchmark is called once, and the page goes to target/smoke. -->
    <smoke>false</smoke>
    <java.args>--sun-misc-unsafe-memory-access=allow -cp %classpath</java.args>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rubato</groupId>
      <artifactId>rubato</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
      <version>1.7.0</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-core-jvm</artifactId>
      <version>1.11.0</version>
    </dependency>
    <dependency>
      <groupId>com.softwaremill.jox</groupId>
      <artifactId>channels</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>com.esotericsoftware</groupId>
      <artifactId>kryo</artifactId>
      <version>5.7.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.fory</groupId>
      <artifactId>fory-core</artifactId>
      <version>1.7.8</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>compile exec:exec@comparison</defaultGoal>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin.version}</version>
        <executions>
          <execution>
            <!-- Before javac: the benchmarks are in Java, and call the programs in Kotlin. -->
            <phase>process-sources</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <sourceDirs>
                <sourceDir>src/main/kotlin</sourceDir>
              </sourceDirs>
              <jvmTarget>25</jvmTarget>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs>
            <arg>--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED</arg>
          </compilerArgs>
          <annotationProcessorPaths>
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests time nothing, so another JMH may be running. -->
          <argLine>--sun-misc-unsafe-memory-access=allow -Djmh.ignoreLock=true</argLine>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <commandlineArgs>${java.args} org.openjdk.jmh.Main ${jmh.args}</commandlineArgs>
        </configuration>
        <executions>
          <execution>
            <id>comparison</id>
            <configuration>
              <commandlineArgs>${java.args} -Dsmoke=${smoke} dev.rubato.jmh.report.Comparison ../docs ${sections}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
