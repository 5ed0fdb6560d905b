package dev.freshet.iceberg;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.access.AllowedHosts;
import dev.freshet.format.remote.CheckedResolver;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.util.Timeout;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.auth.AuthSession;

/**
 * Makes the HTTP clients of REST catalogs. A catalog can send its client elsewhere, by a redirect or by its configuration, so each
 * connection is checked against allowed_hosts. The library's builder has no place for that, which is why this calls its constructor.
 */
final class CatalogClients {
    private static final ConnectionConfig TIMEOUTS = ConnectionConfig.custom()
            .setConnectTimeout(Timeout.ofSeconds(10))
            .setSocketTimeout(Timeout.ofMinutes(1))
            .build();
    private static final int MAX_CONNECTIONS = 100;

    private CatalogClients() {}

    static HTTPClient of(Map<String, String> config, AllowedHosts hosts) {
        HttpClientConnectionManager connections = PoolingHttpClientConnectionManagerBuilder.create()
                .useSystemProperties()
                .setDnsResolver(new CheckedResolver(hosts))
                .setDefaultConnectionConfig(TIMEOUTS)
                .setMaxConnTotal(MAX_CONNECTIONS)
                .setMaxConnPerRoute(MAX_CONNECTIONS)
                .build();
        Map<String, String> headers = new HashMap<>(RESTUtil.configHeaders(config));
        headers.put("X-Client-Version", IcebergBuild.fullVersion());
        ObjectMapper mapper = DynMethods.builder("mapper")
                .hiddenImpl("org.apache.iceberg.rest.RESTObjectMapper")
                .buildStatic()
                .invoke();
        URI uri = URI.create(RESTUtil.stripTrailingSlash(config.get(CatalogProperties.URI)));
        return DynConstructors.builder()
                .hiddenImpl(
                        HTTPClient.class,
                        URI.class,
                        HttpHost.class,
                        CredentialsProvider.class,
                        Map.class,
                        ObjectMapper.class,
                        Map.class,
                        HttpClientConnectionManager.class,
                        AuthSession.class)
                .<HTTPClient>build()
                .newInstance(uri, null, null, headers, mapper, config, connections, null);
    }
}
