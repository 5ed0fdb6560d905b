package dev.freshet.sql.tree;

import dev.freshet.context.BackupSettings;
import dev.freshet.context.Settings;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What BACKUP and RESTORE have in common.
 *
 * @param base is the setting {@code base_backup}
 * @param settings are the statement's own, which no query has
 */
public record BackupRequest(
        List<Item> items, Location location, @Nullable Location base, Map<String, String> settings) {
    public sealed interface Item {}

    /** A table, a view, a dictionary or a stream. Without AS, both names are the same. */
    public record Table(Name name, Name as) implements Item {}

    public record Database(String name, String as, List<Name> except) implements Item {}

    public record All(List<String> exceptDatabases, List<Name> exceptTables) implements Item {}

    /** Where a backup lies. Its {@code toString} is for messages. */
    public sealed interface Location {}

    public record File(String path) implements Location {
        @Override
        public String toString() {
            return "File(" + Quoting.string(path) + ")";
        }
    }

    /** Without a key, requests are not signed. */
    public record Bucket(String url, String key, String secret, String token) implements Location {
        @Override
        public String toString() {
            return "S3(" + Quoting.string(url) + ")";
        }
    }

    /** Whether it is a plain ALL, which alone takes in users and all else that belongs to no database. */
    public boolean isOfEverything() {
        return items.equals(List.of(new All(List.of(), List.of())))
                && !options().get(BackupSettings.STRUCTURE_ONLY);
    }

    public Settings options() {
        return BackupSettings.GROUP.of(settings);
    }
}
