package dev.freshet.mirrors.mysql;

import java.util.regex.Pattern;

/** A statement that the log has as text. It is not parsed: any table that it may have changed is copied again, which is right whatever it did. */
record LoggedStatement(String database, String sql) {
    private static final String COMMENTS = "(?:\\s|/\\*(?!M?!).*?\\*/|(?:#|-- )[^\\n]*+\\n?|/\\*M?!\\d*+)*+";
    private static final Pattern HARMLESS = start(
            "$|(BEGIN|SAVEPOINT|RELEASE|GRANT|REVOKE|ANALYZE|OPTIMIZE|FLUSH|SET\\s+(PASSWORD|DEFAULT)|XA\\s+(START|END|ROLLBACK)|CREATE\\s++(?!OR\\s)[^(]*?(INDEX|TRIGGER|VIEW|PROCEDURE|FUNCTION|EVENT|USER|ROLE))\\b");
    private static final Pattern OF_DATABASE = start("(DROP|CREATE\\s+OR\\s+REPLACE)\\s+(DATABASE|SCHEMA)\\b");
    private static final Pattern DEFINES = start("(ALTER|CREATE|DROP|RENAME|TRUNCATE|REPAIR)\\b");
    private static final Pattern CREATES = start("CREATE\\s+TABLE\\b");
    private static final Pattern COMMITS_PREPARED = start("XA\\s+COMMIT\\b");

    /** Hosted servers log a heartbeat in this way. The system's tables can have no triggers. */
    private static final Pattern WRITES_SYSTEM_TABLE =
            start("(INSERT\\s+INTO|REPLACE\\s+INTO|DELETE\\s+FROM)\\s+`?mysql`?\\.");

    private static Pattern start(String words) {
        return Pattern.compile("(?is)" + COMMENTS + "(?:" + words + ")");
    }

    private boolean mentions(String name) {
        // The library reads the text in the platform's charset, so nothing is sure about a name beyond ASCII.
        return !name.matches("[ -~&&[^`\"]]*")
                || Pattern.compile("(?i)(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
                        .matcher(sql)
                        .find();
    }

    /** A statement that changes rows can reach any table, through a trigger or a view. */
    boolean mayChange(String tableDatabase, String table) {
        if (COMMITS_PREPARED.matcher(sql).lookingAt()) {
            return true;
        } else if (HARMLESS.matcher(sql).lookingAt() || CREATES.matcher(sql).lookingAt()) {
            return false;
        } else if (OF_DATABASE.matcher(sql).lookingAt()) {
            return mentions(tableDatabase);
        }
        return DEFINES.matcher(sql).lookingAt()
                ? (database.equalsIgnoreCase(tableDatabase) || mentions(tableDatabase)) && mentions(table)
                : !WRITES_SYSTEM_TABLE.matcher(sql).lookingAt();
    }
}
