package dev.freshet.integration;

import dev.freshet.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** The property {@code freshet.postgres} may name the folder of its programs. Otherwise they are Debian's. */
final class PostgresServer extends SourceServer {
    static final Path PROGRAMS = Path.of(System.getProperty("freshet.postgres", debian()));

    private final List<String> options;

    PostgresServer(String... options) {
        super("postgres");
        this.options = List.of(options);
        run(unprivileged(program("initdb"), "-D", "data", "-U", "admin", "-E", "UTF8", "--locale=C", "--no-sync"));
        createCertificate();
        try {
            Files.writeString(
                    folder.resolve("data/pg_hba.conf"),
                    "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        start();
        execute(
                "",
                "CREATE ROLE reader LOGIN REPLICATION PASSWORD '" + PASSWORD + "'",
                "CREATE ROLE owner",
                "GRANT owner TO reader");
    }

    private static String debian() {
        String[] versions = new File("/usr/lib/postgresql").list();
        return versions == null ? "" : "/usr/lib/postgresql/" + Collections.max(List.of(versions)) + "/bin";
    }

    static String program(String name) {
        return PROGRAMS.resolve(name).toString();
    }

    @Override
    List<String> command() {
        return Lists.concat(
                unprivileged(
                        program("postgres"),
                        "-D",
                        folder.resolve("data").toString(),
                        "-h",
                        Program.HOST,
                        "-p",
                        "" + port,
                        "-k",
                        "",
                        "--wal_level=logical",
                        "--ssl=on",
                        "--ssl_cert_file=../cert",
                        "--ssl_key_file=../key"),
                options);
    }

    /** The administrator acts as a role that the user reader is a member of, so that it may publish the tables. */
    @Override
    String url(String database) {
        return "jdbc:postgresql://%s/%s?user=admin&sslmode=disable%s"
                .formatted(
                        address(),
                        database.isEmpty() ? "postgres" : database,
                        database.isEmpty() ? "" : "&options=-c%20role=owner");
    }

    @Override
    String engine() {
        return "MaterializedPostgreSQL";
    }

    @Override
    void createDatabase(String name) {
        execute("", "CREATE DATABASE " + name + " OWNER owner");
    }

    /** For PostgreSQL's own programs, which log in as reader and act as the tables' owner. */
    String login(String database) {
        return "host=%s port=%d user=reader password=%s dbname=%s options=--role=owner"
                .formatted(Program.HOST, port, PASSWORD, database);
    }

    List<String> pgbench(String database, String... options) {
        return Lists.concat(
                Lists.concat(List.of(program("pgbench")), List.of(options)),
                List.of(login(database) + " sslmode=disable"));
    }
}
