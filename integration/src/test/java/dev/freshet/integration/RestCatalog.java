package dev.freshet.integration;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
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
            if (!("Bearer " + TOKEN).equals(asked.getHeader("Authorization"))) {
                answer.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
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
                chain.doFilter(request, unheard(answer));
            }
            answer.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
        };
    }

    private static HttpServletResponse unheard(HttpServletResponse answer) {
        return new HttpServletResponseWrapper(answer) {
            @Override
            public PrintWriter getWriter() {
                return new PrintWriter(Writer.nullWriter());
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
