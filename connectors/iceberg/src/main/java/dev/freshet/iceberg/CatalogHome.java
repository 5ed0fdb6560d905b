package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.collect.Lists;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTSessionCatalog;

/** A table in a REST catalog. */
final class CatalogHome implements Home {
    private static final System.Logger LOG = System.getLogger(CatalogHome.class.getName());

    private final SessionCatalog.SessionContext context = SessionCatalog.SessionContext.createEmpty();
    private final Supplier<RESTSessionCatalog> login;
    private final boolean obtainsTokens;
    private volatile RESTSessionCatalog catalog;
    private final TableIdentifier name;
    private final Map<String, String> forOthers;

    CatalogHome(IcebergAddress address, Storages storages) {
        Settings settings = address.settings();
        name = TableIdentifier.parse(address.arguments().get(1));
        if (!name.hasNamespace()) {
            throw new QueryException(BAD_ARGUMENTS, "A table in a catalog is named 'namespace.table'");
        }
        Map<String, String> properties = new HashMap<>(Map.of(
                CatalogProperties.URI,
                BucketUrl.plain(address.arguments().get(0), Set.of("http", "https"))
                        .toString(),
                "rest-metrics-reporting-enabled",
                "false",
                "rest.client.max-retries",
                "2",
                "header.X-Iceberg-Access-Delegation",
                "vended-credentials"));
        Map.of(
                        CatalogProperties.WAREHOUSE_LOCATION,
                        IcebergSettings.WAREHOUSE,
                        "token",
                        IcebergSettings.TOKEN,
                        "credential",
                        IcebergSettings.CREDENTIAL,
                        "scope",
                        IcebergSettings.SCOPE,
                        "oauth2-server-uri",
                        IcebergSettings.OAUTH_SERVER)
                .forEach((property, setting) -> properties.put(property, settings.get(setting)));
        properties.values().removeIf(String::isEmpty);
        obtainsTokens = !settings.get(IcebergSettings.CREDENTIAL).isEmpty();
        login = () -> connect(properties, settings, storages);
        catalog = login.get();
        forOthers = new HashMap<>(properties);
        Map.of(
                        "s3.endpoint",
                        IcebergSettings.ENDPOINT,
                        "s3.access-key-id",
                        IcebergSettings.KEY,
                        "s3.secret-access-key",
                        IcebergSettings.SECRET,
                        "client.region",
                        IcebergSettings.REGION)
                .forEach((property, setting) -> forOthers.put(property, settings.get(setting)));
        forOthers.put(
                "s3.path-style-access", settings.get(IcebergSettings.ENDPOINT).isEmpty() ? "" : "true");
        if (!settings.get(IcebergSettings.ENDPOINT).isEmpty()
                && settings.get(IcebergSettings.REGION).isEmpty()) {
            forOthers.put("client.region", BucketStorage.DEFAULT_REGION);
        }
        forOthers.put("type", "rest");
        forOthers.values().removeIf(String::isEmpty);
    }

    private static RESTSessionCatalog connect(Map<String, String> properties, Settings settings, Storages storages) {
        RESTSessionCatalog catalog = new RESTSessionCatalog(
                config -> CatalogClients.of(config, storages.hosts()),
                (session, config) -> new TableFiles(
                        (location, handedOut) ->
                                storage(location, settings, withCredentials(config, handedOut), storages),
                        null));
        catalog.initialize("freshet", properties);
        return catalog;
    }

    /** A session token belongs to the key that it came with. */
    private static Map<String, String> withCredentials(Map<String, String> config, Map<String, String> handedOut) {
        Map<String, String> all = new HashMap<>(config);
        if (handedOut.containsKey("s3.access-key-id")) {
            all.remove("s3.session-token");
        }
        all.putAll(handedOut);
        return all;
    }

    /**
     * The library renews a token only on a timer, and gives up for good when one renewal fails. So a request that is turned
     * away logs in again. It has had no effect, and can be repeated.
     */
    private <T> T ask(Function<RESTSessionCatalog, T> request) {
        RESTSessionCatalog used = catalog;
        try {
            return request.apply(used);
        } catch (RESTException failure) {
            boolean isTurnedAway = failure instanceof NotAuthorizedException
                    || failure instanceof ForbiddenException
                    || String.valueOf(failure.getMessage()).contains("(code: 419");
            if (!obtainsTokens || !isTurnedAway) {
                throw failure;
            }
            return request.apply(replace(used));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized RESTSessionCatalog replace(RESTSessionCatalog stale) {
        if (catalog == stale) {
            catalog = login.get();
            close(stale);
        }
        return catalog;
    }

    /** The table's own keys go only to the table's own endpoint, whatever the catalog says. */
    private static Storage storage(String location, Settings settings, Map<String, String> config, Storages storages) {
        if (!BucketStorage.holds(location)) {
            if (!settings.get(IcebergSettings.LOCAL_FILES)) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "The catalog names the file %s, which is not in S3. Files on this machine need the table setting allow_local_files = 1"
                                .formatted(location));
            }
            return storages.local();
        }
        String endpoint = settings.get(IcebergSettings.ENDPOINT);
        String region = settings.get(IcebergSettings.REGION).isEmpty()
                ? config.getOrDefault("client.region", "")
                : settings.get(IcebergSettings.REGION);
        return storages.bucket(
                settings.get(IcebergSettings.KEY).isEmpty()
                        ? new BucketAccess(
                                endpoint.isEmpty() ? config.getOrDefault("s3.endpoint", "") : endpoint,
                                region,
                                config.getOrDefault("s3.access-key-id", ""),
                                config.getOrDefault("s3.secret-access-key", ""),
                                config.getOrDefault("s3.session-token", ""))
                        : new BucketAccess(
                                endpoint,
                                region,
                                settings.get(IcebergSettings.KEY),
                                settings.get(IcebergSettings.SECRET),
                                ""));
    }

    @Override
    public TableOperations load() {
        return ((HasTableOperations) ask(session -> session.loadTable(context, name))).operations();
    }

    @Override
    public boolean create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
        try {
            if (!ask(session -> session.namespaceExists(context, name.namespace()))) {
                catalog.createNamespace(context, name.namespace());
            }
            catalog.buildTable(context, name, schema)
                    .withPartitionSpec(spec)
                    .withProperties(properties)
                    .create();
            return true;
        } catch (AlreadyExistsException taken) {
            return false;
        }
    }

    @Override
    public IcebergName name() {
        return new IcebergName(forOthers, Lists.concat(List.of(name.namespace().levels()), List.of(name.name())));
    }

    @Override
    public List<String> siblings() {
        return ask(session -> session.listTables(context, name.namespace())).stream()
                .map(TableIdentifier::name)
                .toList();
    }

    @Override
    public void drop() {
        TableOperations table = load();
        try {
            catalog.purgeTable(context, name);
        } catch (RESTException | UnsupportedOperationException | IllegalArgumentException refused) {
            // Polaris and others refuse a purge unless they are set up for it.
            catalog.dropTable(context, name);
            CatalogUtil.dropTableData(table.io(), table.current());
        }
    }

    @Override
    public void close() {
        close(catalog);
    }

    private static void close(RESTSessionCatalog catalog) {
        try {
            catalog.close();
        } catch (IOException failure) {
            LOG.log(System.Logger.Level.DEBUG, "Closing the connections to a catalog failed", failure);
        }
    }
}
