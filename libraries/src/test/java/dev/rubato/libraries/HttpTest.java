package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.ADA;
import static dev.rubato.libraries.Fixtures.ADA_JSON;
import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import dev.rubato.libraries.Fixtures.Person;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import okhttp3.CacheControl;
import okhttp3.ConnectionPool;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.Buffer;
import okio.ByteString;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.core5.util.Timeout;
import org.apache.http.HttpRequestInterceptor;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.entity.ContentType;
import org.apache.http.impl.client.BasicResponseHandler;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.HttpHeaders;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriTemplate;
import retrofit2.Call;
import retrofit2.Retrofit;
import retrofit2.converter.gson.GsonConverterFactory;
import retrofit2.http.GET;

class HttpTest {
  @AutoClose private static Loopback server;

  @BeforeAll
  static void startServer() throws IOException {
    server = new Loopback();
  }

  static String fetch(OkHttpClient client, String url) throws IOException {
    try (Response response = client.newCall(new Request.Builder().url(url).build()).execute()) {
      return response.body().string();
    }
  }

  static Response withHeader(Interceptor.Chain chain, String value) throws IOException {
    return chain.proceed(chain.request().newBuilder().header("X-Note", value).build());
  }

  @TestFactory
  List<DynamicNode> okHttp() {
    interface Shared {
      OkHttpClient CLIENT =
          new OkHttpClient.Builder().addInterceptor(chain -> withHeader(chain, "a")).build();
    }
    interface Wrong {
      OkHttpClient YEARS =
          new OkHttpClient.Builder().addInterceptor(chain -> withHeader(chain, year())).build();
    }
    return table(
        gives("fetches", ADA_JSON, server.url(), url -> fetch(Shared.CLIENT, url)),
        gives(
            "fetches with a client that has been in use",
            ADA_JSON,
            Map.entry(server.url(), Shared.CLIENT),
            call -> fetch(call.getValue(), call.getKey())),
        gives("a request", "GET", new Request.Builder().url(server.url()).build(), Request::method),
        shares(
            HttpUrl.get(server.url() + "?a=1"),
            MediaType.get("text/plain; charset=utf-8"),
            Headers.of("a", "b"),
            CacheControl.FORCE_CACHE,
            new ConnectionPool(),
            ByteString.encodeUtf8("a")),
        copies(new Buffer().writeUtf8("a")),
        neverShares(new Request.Builder(), new OkHttpClient.Builder()),
        refuses(FORMATTER, server.url(), url -> fetch(Wrong.YEARS, url)));
  }

  interface People {
    @GET("ada")
    Call<Person> ada();
  }

  @TestFactory
  List<DynamicNode> retrofit() {
    Retrofit retrofit =
        new Retrofit.Builder()
            .baseUrl(server.url())
            .addConverterFactory(GsonConverterFactory.create())
            .build();
    People people = retrofit.create(People.class);
    People dated =
        retrofit
            .newBuilder()
            .client(
                new OkHttpClient.Builder()
                    .addInterceptor(chain -> withHeader(chain, year()))
                    .build())
            .build()
            .create(People.class);
    return table(
        gives("makes a service", ADA, _ -> retrofit.create(People.class).ada().execute().body()),
        gives("calls a service", ADA, _ -> people.ada().execute().body()),
        neverCopies(people.ada()),
        refuses(FORMATTER, _ -> dated.ada().execute().body()));
  }

  @TestFactory
  List<DynamicNode> httpClient4() {
    interface Shared {
      CloseableHttpClient CLIENT = HttpClients.createDefault();
    }
    interface Wrong {
      CloseableHttpClient YEARS =
          HttpClients.custom()
              .addInterceptorLast(
                  (HttpRequestInterceptor) (request, _) -> request.addHeader("X-Note", year()))
              .build();
    }
    return table(
        gives(
            "fetches",
            ADA_JSON,
            server.url(),
            url -> Shared.CLIENT.execute(new HttpGet(url), new BasicResponseHandler())),
        shares(
            RequestConfig.DEFAULT,
            ContentType.APPLICATION_JSON,
            new BasicResponseHandler(),
            new PoolingHttpClientConnectionManager()),
        neverShares(new HttpGet(server.url()), HttpClientContext.create()),
        refuses(
            FORMATTER,
            server.url(),
            url -> Wrong.YEARS.execute(new HttpGet(url), new BasicResponseHandler())));
  }

  @TestFactory
  List<DynamicNode> httpClient5() {
    var client = org.apache.hc.client5.http.impl.classic.HttpClients.createDefault();
    var dated =
        org.apache.hc.client5.http.impl.classic.HttpClients.custom()
            .addRequestInterceptorLast((request, _, _) -> request.addHeader("X-Note", year()))
            .build();
    var get = new org.apache.hc.client5.http.classic.methods.HttpGet(server.url());
    return table(
        gives(
            "fetches",
            ADA_JSON,
            server.url(),
            url ->
                client.execute(
                    new org.apache.hc.client5.http.classic.methods.HttpGet(url),
                    new BasicHttpClientResponseHandler())),
        shares(
            org.apache.hc.client5.http.config.RequestConfig.DEFAULT,
            org.apache.hc.core5.http.ContentType.APPLICATION_JSON,
            Timeout.ofSeconds(1)),
        neverShares(get),
        refuses(
            FORMATTER,
            server.url(),
            url ->
                dated.execute(
                    new org.apache.hc.client5.http.classic.methods.HttpGet(url),
                    new BasicHttpClientResponseHandler())));
  }

  @TestFactory
  @SuppressWarnings("removal")
  List<DynamicNode> springWeb() {
    interface Shared {
      RestTemplate TEMPLATE = new RestTemplate();
      RestClient CLIENT = RestClient.create();
      ParameterizedTypeReference<Map<String, Object>> FIELDS =
          new ParameterizedTypeReference<>() {};
    }
    interface Wrong {
      RestClient YEARS =
          RestClient.builder().defaultRequest(request -> request.header("X-Note", year())).build();
    }
    return table(
        gives(
            "a template",
            ADA,
            server.url(),
            url -> Shared.TEMPLATE.getForObject(url, Person.class)),
        gives(
            "a client",
            "Ada",
            server.url(),
            url -> Shared.CLIENT.get().uri(url).retrieve().body(Shared.FIELDS).get("name")),
        shares(
            org.springframework.http.MediaType.APPLICATION_JSON,
            org.springframework.http.HttpMethod.GET,
            new UriTemplate("/people/{id}"),
            org.springframework.http.MediaType.parseMediaType("text/plain;a=b"),
            UriComponentsBuilder.fromPath("/").queryParam("a", 1).build()),
        neverShares(new HttpHeaders(), UriComponentsBuilder.fromPath("/"), RestClient.builder()),
        refuses(
            "getInterceptors",
            _ ->
                Shared.TEMPLATE
                    .getInterceptors()
                    .add((request, body, next) -> next.execute(request, body))),
        refuses(
            FORMATTER,
            server.url(),
            url -> Wrong.YEARS.get().uri(url).retrieve().body(String.class)));
  }
}
