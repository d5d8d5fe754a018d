package dev.rubato.libraries.copies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.JsonParser.Feature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rubato.error.IsolationException;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Sharing;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;

/** What parsers return and throw, which often still holds the parser. */
class ParsersTest {
  public record Stock(int count) {}

  private static Stock parse(String json) throws IOException {
    return new ObjectMapper()
        .enable(Feature.INCLUDE_SOURCE_IN_LOCATION)
        .readValue(new StringReader(json), Stock.class);
  }

  @Test
  void jacksonsFailuresKeepTheirClassAndMessage() {
    try (var pool = RactorPool.create(1)) {
      for (String json : List.of("{,", "{\"count\":\"many\"}", "{\"colour\":1}")) {
        Throwable direct = catchThrowable(() -> parse(json));
        assertThatThrownBy(() -> pool.submit(json, text -> parse(text)).get())
            .cause()
            .hasSameClassAs(direct)
            .hasMessage(direct.getMessage());
      }
    }
  }

  @Test
  void aCsvRecordKeepsItsHeadersButItsParserDoesNotCross() throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser parser = format.parse(new StringReader("town,zip\nOslo,0150"))) {
      assertThat(Sharing.copy(parser.getRecords()).getFirst().get("zip")).isEqualTo("0150");
      assertThatThrownBy(() -> Sharing.copy(parser)).isInstanceOf(IsolationException.class);
    }
  }

  @Test
  void aJsoupDocumentCanBeEditedApartFromItsOriginal() {
    Document page = Jsoup.parse("<ul><li>one<li></ul>");
    assertThat(page.expectFirst("ul").children().size()).isEqualTo(2);

    Document copy = Sharing.copy(page);
    copy.select("li").last().appendText("two");
    copy.expectFirst("ul").append("<li>three");

    assertThat(copy.expectFirst("ul").children().eachText()).containsExactly("one", "two", "three");
    assertThat(Sharing.copy(page.select("li")).text().strip()).isEqualTo("one");
  }
}
