package dev.freshet.mirrors.mysql;

import dev.freshet.mirrors.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * InnoDB applies a foreign key's CASCADE or SET NULL without logging it. So this finds the changes of other tables after which a table
 * may have changed, and must be copied again.
 */
final class Cascades {
    private static final String NAME = "`(?:[^`]|``)++`";
    private static final Pattern NAMES = Pattern.compile(NAME);

    /** MariaDB's catalog hides foreign keys from a user who may only read, so they are taken from the table's definition. */
    private static final Pattern FOREIGN_KEY = Pattern.compile(
            "(?m)^ +CONSTRAINT .* FOREIGN KEY .* REFERENCES (?:(%1$s)\\.)?(%1$s) \\((%1$s(?:, ?%1$s)*)\\)(.*)$"
                    .formatted(NAME));

    /**
     * A table whose changes can cascade.
     *
     * @param onUpdateOf are the places of the columns whose change does
     */
    record Parent(String database, String table, boolean onDelete, List<Integer> onUpdateOf) {}

    private final Link link;
    private final Set<String> seen = new HashSet<>();
    private final List<Parent> parents = new ArrayList<>();

    private Cascades(Link link) {
        this.link = link;
    }

    /** The table's parents, and theirs. */
    static List<Parent> above(Link link, String database, String table) {
        Cascades cascades = new Cascades(link);
        cascades.add(database, table);
        return cascades.parents;
    }

    static String definition(Link link, String database, String table) {
        return link.rows("SHOW CREATE TABLE " + MySqlColumn.quoted(database) + "." + MySqlColumn.quoted(table))
                .get(0)
                .get(1);
    }

    private void add(String database, String table) {
        if (!seen.add(database + "." + table)) {
            return;
        }
        for (Matcher key = FOREIGN_KEY.matcher(definition(link, database, table)); key.find(); ) {
            boolean onDelete = key.group(4).matches(".*ON DELETE (CASCADE|SET).*");
            boolean onUpdate = key.group(4).matches(".*ON UPDATE (CASCADE|SET).*");
            if (onDelete || onUpdate) {
                String parentDatabase = key.group(1) == null ? database : unquoted(key.group(1));
                String parent = unquoted(key.group(2));
                add(parentDatabase, parent);
                List<String> columns = link.column(
                        "SELECT LOWER(COLUMN_NAME) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION",
                        parentDatabase,
                        parent);
                List<Integer> places = NAMES.matcher(onUpdate ? key.group(3) : "")
                        .results()
                        .map(name -> columns.indexOf(unquoted(name.group()).toLowerCase(Locale.ROOT)))
                        .toList();
                parents.add(new Parent(parentDatabase, parent, onDelete, places));
            }
        }
    }

    private static String unquoted(String name) {
        return name.substring(1, name.length() - 1).replace("``", "`");
    }
}
