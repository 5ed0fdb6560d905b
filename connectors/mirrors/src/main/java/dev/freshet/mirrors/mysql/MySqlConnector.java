package dev.freshet.mirrors.mysql;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.context.Settings;
import dev.freshet.mirrors.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/** Connects to MySQL or MariaDB. */
record MySqlConnector(SourceAddress address, Settings settings) implements Link.Connector {
    /** An empty mode keeps CHAR values from being padded. A copy may pause for long while its rows are stored. */
    private static final String SESSION =
            "SET time_zone = '+00:00', sql_mode = '', sql_quote_show_create = 1, net_write_timeout = 3600, wait_timeout = 86400, lock_wait_timeout = 10";

    @Override
    public Connection connect() throws SQLException {
        MirrorSettings.Tls tls = settings.get(MirrorSettings.TLS);
        try {
            return connect(
                    tls == MirrorSettings.Tls.DISABLE
                            ? "disable"
                            : tls == MirrorSettings.Tls.VERIFY_FULL ? "verify-full" : "trust");
        } catch (SQLException failure) {
            // The driver has no mode that takes what the server offers.
            if (tls == MirrorSettings.Tls.PREFER
                    && String.valueOf(failure.getMessage()).contains("ssl not enabled")) {
                return connect("disable");
            }
            throw failure;
        }
    }

    private Connection connect(String tls) throws SQLException {
        // The driver fails on a configuration that was not made from a URL.
        Configuration.Builder configuration = Configuration.parse("jdbc:mariadb://").toBuilder()
                .addHost(address.host(), address.port(MySqlKind.PORT))
                .database(address.database())
                .user(address.user())
                .password(address.password())
                .sslMode(tls)
                .tcpKeepAlive(true)
                .tinyInt1isBit(false)
                .allowPublicKeyRetrieval(true)
                // A server could otherwise ask for a file of this machine, send the driver to another host, or have it
                // log in as this account.
                .allowLocalInfile(false)
                .permitRedirect(false)
                .fallbackToSystemKeyStore(false)
                .restrictedAuth("mysql_native_password,caching_sha2_password,client_ed25519,parsec");
        if (!settings.get(MirrorSettings.TRUSTED).isEmpty()) {
            configuration.serverSslCert(settings.get(MirrorSettings.TRUSTED));
        }
        Connection connection = Driver.connect(configuration.build());
        try (Statement statement = connection.createStatement()) {
            statement.execute(SESSION);
        } catch (SQLException failure) {
            connection.close();
            throw failure;
        }
        return connection;
    }
}
