package dev.rubato.sync;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import java.util.Collections;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Guava's suite for the {@link Queue} contract. */
@SuppressWarnings("JdkObsolete") // Guava builds JUnit 3 suites.
class QueueContractTest {
  @TestFactory
  Stream<DynamicNode> queuesKeepTheContract() {
    return Stream.of(
        suite("ThreadQueue", ThreadQueue::new), suite("SizedQueue", () -> new SizedQueue<>(100)));
  }

  private static DynamicNode suite(String name, Supplier<Queue<String>> empty) {
    TestStringQueueGenerator generator =
        new TestStringQueueGenerator() {
          @Override
          protected Queue<String> create(String[] items) {
            Queue<String> queue = empty.get();
            Collections.addAll(queue, items);
            return queue;
          }
        };
    return adapt(
        QueueTestSuiteBuilder.using(generator)
            .named(name)
            .withFeatures(
                CollectionFeature.GENERAL_PURPOSE,
                CollectionFeature.KNOWN_ORDER,
                CollectionFeature.ALLOWS_NULL_QUERIES,
                CollectionSize.ANY)
            .createTestSuite());
  }

  private static DynamicNode adapt(junit.framework.Test test) {
    if (test instanceof TestSuite suite) {
      return dynamicContainer(
          suite.getName(), Collections.list(suite.tests()).stream().map(QueueContractTest::adapt));
    }
    TestCase single = (TestCase) test;
    return dynamicTest(single.getName(), single::runBare);
  }
}
