package dev.freshet.integration;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Iceberg's REST servlet, with its warehouse in the shared bucket. It lasts as long as the JVM. */
final class RestCatalog {
    static final String TOKEN = "a-token-of-the-catalog";
    static final String SECRET = "a-secret-of-the-client";
    static final RestCatalog SHARED = new RestCatalog();

    /** What is to happen to the next commit. The catalog is then down, so that the client cannot ask what became of it. */
    enum Fault {
        NONE,
        DOWN,
        FAILS,
        LOSES_ITS_ANSWER
    }

    private final JdbcCatalog tables = new JdbcCatalog();
    private final AtomicReference<Fault> fault = new AtomicReference<>(Fault.NONE);
    private final AtomicInteger generation = new AtomicInteger();
    private final int port = Program.freePort();

    private RestCatalog() {
        Map<String, String> properties = new HashMap<>(S3Server.SHARED.properties());
        properties.put(
                CatalogProperties.URI,
                "jdbc:sqlite:" + Program.newFolder("catalog").resolve("tables.db"));
        properties.put(CatalogProperties.WAREHOUSE_LOCATION, "s3://" + S3Server.BUCKET + "/warehouse");
        properties.put(CatalogProperties.CLIENT_POOL_SIZE, "1");
        properties.put("jdbc.schema-version", "V1");
        tables.initialize("test", properties);
        tables.createNamespace(Namespace.of("registered"));
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(tables))), "/*");
        context.addFilter(gate(), "/*", EnumSet.of(DispatcherType.REQUEST));
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        server.setHandler(context);
        try {
            server.start();
        } catch (Exception failure) {
            throw new IllegalStateException("The catalog did not start", failure);
        }
    }

    private Filter gate() {
        return (request, response, chain) -> {
            HttpServletRequest asked = (HttpServletRequest) request;
            HttpServletResponse answer = (HttpServletResponse) response;
            String issued = "issued-" + generation.get();
            if (asked.getRequestURI().endsWith("/oauth/tokens") && SECRET.equals(asked.getParameter("client_secret"))) {
                answer.getWriter().write("{\"access_token\": \"" + issued + "\", \"token_type\": \"bearer\"}");
                return;
            }
            if (!Arrays.asList("Bearer " + TOKEN, "Bearer " + issued).contains(asked.getHeader("Authorization"))) {
                answer.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
                return;
            }
            if (asked.getRequestURI().contains("/namespaces/strict/tables")) {
                strictly(asked, answer, chain);
                return;
            }
            boolean commits =
                    asked.getMethod().equals("POST") && asked.getRequestURI().matches(".*/tables/[^/]+");
            Fault now = commits && fault.get() != Fault.NONE
                    ? fault.getAndSet(Fault.DOWN)
                    : fault.get() == Fault.DOWN ? Fault.DOWN : Fault.NONE;
            if (now == Fault.NONE) {
                chain.doFilter(request, response);
                return;
            }
            if (now == Fault.LOSES_ITS_ANSWER) {
                chain.doFilter(request, into(Writer.nullWriter(), answer));
            }
            answer.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
        };
    }

    /** In the namespace "strict" it acts as Polaris does: it hands out keys by prefix, and refuses a purge. */
    private static void strictly(HttpServletRequest asked, HttpServletResponse answer, FilterChain chain)
            throws IOException, ServletException {
        if ("true".equals(asked.getParameter("purgeRequested"))) {
            answer.setStatus(HttpServletResponse.SC_FORBIDDEN);
            return;
        }
        StringWriter body = new StringWriter();
        chain.doFilter(asked, into(body, answer));
        String keys = """
                {"storage-credentials": [
                  {"prefix": "s3", "config": {"s3.access-key-id": "other", "s3.secret-access-key": "other"}},
                  {"prefix": "s3://%s/warehouse/strict", "config": {"s3.access-key-id": "%s", "s3.secret-access-key": "%s"}}],
                """.formatted(S3Server.BUCKET, S3Server.KEY, S3Server.SECRET);
        String text = body.toString();
        answer.getWriter().write(text.contains("\"metadata-location\"") ? keys + text.substring(1) : text);
    }

    /** Those that were issued for {@link #SECRET}. */
    void revokeTokens() {
        generation.incrementAndGet();
    }

    private static HttpServletResponse into(Writer writer, HttpServletResponse answer) {
        return new HttpServletResponseWrapper(answer) {
            @Override
            public PrintWriter getWriter() {
                return new PrintWriter(writer);
            }
        };
    }

    void inject(Fault next) {
        fault.set(next);
    }

    JdbcCatalog tables() {
        return tables;
    }

    String uri() {
        return "http://" + Program.HOST + ":" + port;
    }

    /** What follows ENGINE =. */
    String engine(String table) {
        return "IcebergREST('%s', '%s') SETTINGS auth_token = '%s', storage_endpoint = '%s', aws_access_key_id = '%s', aws_secret_access_key = '%s'"
                .formatted(uri(), table, TOKEN, S3Server.SHARED.endpoint(), S3Server.KEY, S3Server.SECRET);
    }
}
