package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.thoughtworks.xstream.XStream;
import com.thoughtworks.xstream.converters.basic.AbstractSingleValueConverter;
import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Person;
import jakarta.xml.bind.JAXBContext;
import jakarta.xml.bind.JAXBException;
import jakarta.xml.bind.Marshaller;
import jakarta.xml.bind.annotation.XmlRootElement;
import jakarta.xml.bind.annotation.adapters.XmlAdapter;
import jakarta.xml.bind.annotation.adapters.XmlJavaTypeAdapter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamReader;
import org.dom4j.DocumentFactory;
import org.dom4j.DocumentHelper;
import org.dom4j.Namespace;
import org.dom4j.QName;
import org.dom4j.io.OutputFormat;
import org.dom4j.io.SAXReader;
import org.jdom2.Element;
import org.jdom2.filter.Filters;
import org.jdom2.input.SAXBuilder;
import org.jsoup.Jsoup;
import org.jsoup.parser.Parser;
import org.jsoup.safety.Cleaner;
import org.jsoup.safety.Safelist;
import org.jsoup.select.Evaluator;
import org.jsoup.select.QueryParser;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.owasp.html.HtmlPolicyBuilder;
import org.owasp.html.PolicyFactory;
import org.owasp.html.Sanitizers;

class XmlTest {
  @XmlRootElement
  public static final class Order {
    public String item = "tea";
  }

  @XmlRootElement
  public static final class DatedOrder {
    @XmlJavaTypeAdapter(YearAdapter.class)
    public String placed = "";
  }

  public static final class YearAdapter extends XmlAdapter<String, String> {
    @Override
    public String marshal(String value) {
      return year();
    }

    @Override
    public String unmarshal(String text) {
      return text;
    }
  }

  static JAXBContext context(Class<?> type) {
    try {
      return JAXBContext.newInstance(type);
    } catch (JAXBException e) {
      throw new IllegalStateException(e);
    }
  }

  static String marshal(JAXBContext context, Object bean) throws JAXBException {
    var text = new StringWriter();
    Marshaller marshaller = context.createMarshaller();
    marshaller.setProperty(Marshaller.JAXB_FRAGMENT, true);
    marshaller.marshal(bean, text);
    return text.toString();
  }

  @TestFactory
  List<DynamicNode> jaxb() throws JAXBException {
    interface Shared {
      JAXBContext ORDERS = context(Order.class);
      JAXBContext DATED = context(DatedOrder.class);
    }
    return table(
        gives(
            "marshals",
            "<order><item>tea</item></order>",
            new Order(),
            order -> marshal(Shared.ORDERS, order)),
        gives(
            "unmarshals",
            "jam",
            _ ->
                ((Order)
                        Shared.ORDERS
                            .createUnmarshaller()
                            .unmarshal(new StringReader("<order><item>jam</item></order>")))
                    .item),
        neverShares(Shared.ORDERS.createMarshaller(), Shared.ORDERS.createUnmarshaller()),
        refuses(FORMATTER, new DatedOrder(), order -> marshal(Shared.DATED, order)));
  }

  @TestFactory
  List<DynamicNode> woodstox() {
    interface Shared {
      XMLInputFactory INPUT = XMLInputFactory.newFactory();
      XMLOutputFactory OUTPUT = XMLOutputFactory.newFactory();
    }
    return table(
        gives(
            "reads",
            "tea",
            _ -> {
              XMLStreamReader reader =
                  Shared.INPUT.createXMLStreamReader(new StringReader("<a>tea</a>"));
              reader.nextTag();
              return reader.getElementText();
            }),
        shares(Shared.OUTPUT),
        neverShares(XMLInputFactory.newDefaultFactory()),
        refuses(
            "setProperty",
            _ -> {
              Shared.INPUT.setProperty(XMLInputFactory.IS_COALESCING, true);
              return 0;
            }));
  }

  @TestFactory
  List<DynamicNode> dom4j() throws Exception {
    interface Shared {
      QName ITEM = QName.get("item", Namespace.get("urn:shop"));
    }
    return table(
        gives(
            "a document",
            "tea",
            DocumentHelper.parseText("<a><b>tea</b></a>"),
            copy -> copy.getRootElement().elementText("b")),
        gives(
            "a name", "urn:shop", _ -> DocumentHelper.createElement(Shared.ITEM).getNamespaceURI()),
        gives(
            "returns a document",
            "<a/>",
            _ -> DocumentHelper.parseText("<a/>").getRootElement().asXML()),
        shares(Namespace.get("urn:shop"), DocumentFactory.getInstance()),
        neverShares(
            new SAXReader(), DocumentHelper.createDocument(), OutputFormat.createPrettyPrint()));
  }

  @TestFactory
  List<DynamicNode> jdom() throws Exception {
    interface Shared {
      org.jdom2.Namespace SHOP = org.jdom2.Namespace.getNamespace("urn:shop");
    }
    return table(
        gives(
            "a document",
            "tea",
            new SAXBuilder().build(new StringReader("<a xmlns='urn:shop'><b>tea</b></a>")),
            copy -> copy.getRootElement().getChildText("b", Shared.SHOP)),
        shares(Filters.element()),
        neverShares(new SAXBuilder(), new Element("a")));
  }

  static final class YearConverter extends AbstractSingleValueConverter {
    @Override
    @SuppressWarnings("rawtypes")
    public boolean canConvert(Class type) {
      return type == Customer.class;
    }

    @Override
    public Object fromString(String text) {
      return text;
    }

    @Override
    public String toString(Object value) {
      return year();
    }
  }

  @TestFactory
  List<DynamicNode> xstream() {
    class Shared {
      static final XStream XML = new XStream();
      static final XStream YEARS = new XStream();

      static {
        XML.alias("customer", Customer.class);
        XML.allowTypes(new Class<?>[] {Customer.class});
        YEARS.registerConverter(new YearConverter());
      }
    }
    return table(
        gives(
            "writes and reads",
            "Ada",
            new Customer(),
            bean -> ((Customer) Shared.XML.fromXML(Shared.XML.toXML(bean))).getName()),
        refuses(
            "alias",
            _ -> {
              Shared.XML.alias("person", Person.class);
              return 0;
            }),
        refuses(
            "processAnnotations",
            _ -> {
              Shared.XML.processAnnotations(Person.class);
              return 0;
            }),
        refuses(FORMATTER, _ -> Shared.YEARS.toXML(new Customer())));
  }

  @TestFactory
  List<DynamicNode> jsoup() {
    interface Shared {
      Safelist BASIC = Safelist.basic();
      Cleaner CLEANER = new Cleaner(Safelist.none());
      Evaluator LAST = QueryParser.parse("body > p.last");
    }
    return table(
        gives("a safelist", "<b>a</b>", _ -> Jsoup.clean("<b onclick=x>a</b>", Shared.BASIC)),
        gives("a cleaner", "a", _ -> Shared.CLEANER.clean(Jsoup.parse("<b>a</b>")).body().html()),
        gives(
            "a selector",
            "two",
            _ -> Jsoup.parse("<p>one<p class=last>two").select(Shared.LAST).text()),
        neverShares(Jsoup.parse("<p>"), Parser.htmlParser()),
        refuses("addTags", _ -> Shared.BASIC.addTags("div")));
  }

  @TestFactory
  List<DynamicNode> owaspSanitizer() {
    interface Shared {
      PolicyFactory POLICY = Sanitizers.FORMATTING.and(Sanitizers.LINKS);
    }
    interface Wrong {
      PolicyFactory YEARS =
          new HtmlPolicyBuilder().allowElements((name, _) -> name + year(), "p").toFactory();
    }
    return table(
        gives("sanitizes", "<b>a</b>", _ -> Shared.POLICY.sanitize("<b onclick=x>a</b>")),
        neverShares(new HtmlPolicyBuilder()),
        refuses(FORMATTER, _ -> Wrong.YEARS.sanitize("<p>")));
  }
}
