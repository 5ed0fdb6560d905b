package dev.freshet.integration;

import java.util.List;

/** Debian's MariaDB, or MySQL if the property {@code freshet.mysql} names its mysqld. */
final class MariaDbServer extends SourceServer {
    static final String MYSQL = System.getProperty("freshet.mysql", "");

    MariaDbServer() {
        super("mariadb");
        String data = "--datadir=" + folder.resolve("data");
        run(
                MYSQL.isEmpty()
                        ? unprivileged(
                                "mariadb-install-db",
                                "--no-defaults",
                                data,
                                "--auth-root-authentication-method=normal",
                                "--skip-test-db")
                        : unprivileged(MYSQL, "--no-defaults", data, "--initialize-insecure"));
        createCertificate();
        start();
        execute(
                "",
                "CREATE USER reader IDENTIFIED BY '" + PASSWORD + "'",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT" + (MYSQL.isEmpty() ? "" : ", RELOAD")
                        + " ON *.* TO reader");
    }

    @Override
    List<String> command() {
        return unprivileged(
                MYSQL.isEmpty() ? "/usr/sbin/mariadbd" : MYSQL,
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--socket=" + folder.resolve("socket"),
                "--bind-address=" + Program.HOST,
                "--port=" + port,
                "--loose-mysqlx=0",
                "--ssl-cert=" + folder.resolve("cert"),
                "--ssl-key=" + folder.resolve("key"),
                "--character-set-server=utf8mb4",
                "--server-id=1",
                "--log-bin=log",
                "--binlog-format=ROW");
    }

    @Override
    String url(String database) {
        return "jdbc:mariadb://%s/%s?user=root&allowPublicKeyRetrieval=true".formatted(address(), database);
    }

    @Override
    String engine() {
        return "MaterializedMySQL";
    }

    @Override
    void createDatabase(String name) {
        execute("", "CREATE DATABASE " + name, "GRANT SELECT ON " + name + ".* TO reader");
    }
}
