package dev.freshet.mirrors.postgres;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.context.Settings;
import dev.freshet.mirrors.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PreferQueryMode;
import org.postgresql.ssl.DefaultJavaSSLFactory;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.ssl.SingleCertValidatingFactory;

/**
 * Connects to PostgreSQL.
 *
 * @param replicates asks for a connection that takes the commands of replication beside SQL
 * @param seesAllRows makes a row policy an error. The log knows no policies, so a copy must not be filtered by one
 */
record PostgresConnector(SourceAddress address, Settings settings, boolean replicates, boolean seesAllRows)
        implements Link.Connector {
    /** The text of values depends on the first six, and must be the same in a copy and in the log. */
    private static final String SESSION = """
            SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; SET extra_float_digits = 3; SET bytea_output = hex;
            SET lc_monetary = 'C'; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET jit = off""";

    @Override
    public Connection connect() throws SQLException {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(
                new String[] {address.host().contains(":") ? "[" + address.host() + "]" : address.host()});
        source.setPortNumbers(new int[] {address.port(PostgresKind.PORT)});
        source.setDatabaseName(address.database());
        source.setApplicationName("Freshet");
        source.setTcpKeepAlive(true);
        source.setSocketTimeout(Link.TIMEOUT_MILLIS / 1000);
        // The driver would otherwise log in with the certificate or the Kerberos ticket of the account that Freshet
        // runs as.
        source.setJaasLogin(false);
        MirrorSettings.Tls tls = settings.get(MirrorSettings.TLS);
        String trusted = settings.get(MirrorSettings.TRUSTED);
        source.setSslMode(tls.name().toLowerCase(Locale.ROOT).replace('_', '-'));
        source.setSslfactory((tls != MirrorSettings.Tls.VERIFY_FULL
                        ? NonValidatingFactory.class
                        : trusted.isEmpty() ? DefaultJavaSSLFactory.class : SingleCertValidatingFactory.class)
                .getName());
        source.setSslfactoryarg(trusted.isEmpty() ? null : trusted);
        if (replicates) {
            source.setReplication("database");
            source.setAssumeMinServerVersion("13");
            source.setPreferQueryMode(PreferQueryMode.SIMPLE);
        }
        Connection connection = source.getConnection(address.user(), address.password());
        try (Statement statement = connection.createStatement()) {
            statement.execute(SESSION + (seesAllRows ? "; SET row_security = off; SET search_path = pg_catalog" : ""));
        } catch (SQLException failure) {
            connection.close();
            throw failure;
        }
        return connection;
    }
}
