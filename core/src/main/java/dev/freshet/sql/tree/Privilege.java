package dev.freshet.sql.tree;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What GRANT can give. A privilege that has others under it stands for all of them. The names are the stored format. */
public enum Privilege {
    ALL(null, Level.TABLE, "ALL PRIVILEGES"),
    SELECT(ALL, Level.COLUMN),
    INSERT(ALL, Level.COLUMN),
    DICTGET(ALL, Level.TABLE, "DICTHAS"),
    ALTER(ALL, Level.TABLE),
    ALTER_TABLE(ALTER, Level.TABLE),
    ALTER_UPDATE(ALTER_TABLE, Level.TABLE, "UPDATE"),
    ALTER_DELETE(ALTER_TABLE, Level.TABLE, "DELETE"),
    ALTER_COLUMN(ALTER_TABLE, Level.TABLE),
    ALTER_ADD_COLUMN(ALTER_COLUMN, Level.TABLE, "ADD COLUMN"),
    ALTER_DROP_COLUMN(ALTER_COLUMN, Level.TABLE, "DROP COLUMN"),
    ALTER_MODIFY_COLUMN(ALTER_COLUMN, Level.TABLE, "MODIFY COLUMN"),
    ALTER_RENAME_COLUMN(ALTER_COLUMN, Level.TABLE, "RENAME COLUMN"),
    ALTER_ORDER_BY(ALTER_TABLE, Level.TABLE, "MODIFY ORDER BY"),
    ALTER_TTL(ALTER_TABLE, Level.TABLE, "MODIFY TTL"),
    ALTER_SETTINGS(ALTER_TABLE, Level.TABLE, "MODIFY SETTING"),
    ALTER_VIEW(ALTER, Level.TABLE),
    ALTER_VIEW_MODIFY_QUERY(ALTER_VIEW, Level.TABLE),
    ALTER_VIEW_MODIFY_REFRESH(ALTER_VIEW, Level.TABLE),
    CREATE(ALL, Level.TABLE),
    CREATE_DATABASE(CREATE, Level.DATABASE),
    CREATE_TABLE(CREATE, Level.TABLE),
    CREATE_VIEW(CREATE, Level.TABLE),
    CREATE_DICTIONARY(CREATE, Level.TABLE),
    CREATE_TEMPORARY_TABLE(CREATE, Level.GLOBAL),
    CREATE_FUNCTION(CREATE, Level.GLOBAL),
    DROP(ALL, Level.TABLE),
    DROP_DATABASE(DROP, Level.DATABASE),
    DROP_TABLE(DROP, Level.TABLE),
    DROP_VIEW(DROP, Level.TABLE),
    DROP_DICTIONARY(DROP, Level.TABLE),
    DROP_FUNCTION(DROP, Level.GLOBAL),
    TRUNCATE(ALL, Level.TABLE, "TRUNCATE TABLE"),
    OPTIMIZE(ALL, Level.TABLE, "OPTIMIZE TABLE"),
    SHOW(ALL, Level.TABLE),
    SHOW_DATABASES(SHOW, Level.DATABASE),
    SHOW_TABLES(SHOW, Level.TABLE, "SHOW DICTIONARIES"),
    SHOW_COLUMNS(SHOW, Level.TABLE),
    SYSTEM(ALL, Level.TABLE),
    SYSTEM_VIEWS(SYSTEM, Level.TABLE),
    SYSTEM_MERGES(SYSTEM, Level.TABLE),
    SOURCES(ALL, Level.GLOBAL),
    FILE(SOURCES, Level.GLOBAL),
    S3(SOURCES, Level.GLOBAL),
    URL(SOURCES, Level.GLOBAL),
    KAFKA(SOURCES, Level.GLOBAL),
    SPARK(SOURCES, Level.GLOBAL),
    POSTGRES(SOURCES, Level.GLOBAL),
    MYSQL(SOURCES, Level.GLOBAL),
    BACKUP(ALL, Level.GLOBAL),
    KILL_QUERY(ALL, Level.GLOBAL),
    CREATE_WORKLOAD(ALL, Level.GLOBAL),
    DROP_WORKLOAD(ALL, Level.GLOBAL),
    ACCESS_MANAGEMENT(ALL, Level.GLOBAL),
    CREATE_USER(ACCESS_MANAGEMENT, Level.GLOBAL),
    ALTER_USER(ACCESS_MANAGEMENT, Level.GLOBAL),
    DROP_USER(ACCESS_MANAGEMENT, Level.GLOBAL),
    CREATE_ROLE(ACCESS_MANAGEMENT, Level.GLOBAL),
    ALTER_ROLE(ACCESS_MANAGEMENT, Level.GLOBAL),
    DROP_ROLE(ACCESS_MANAGEMENT, Level.GLOBAL),
    ROLE_ADMIN(ACCESS_MANAGEMENT, Level.GLOBAL),
    CREATE_ROW_POLICY(ACCESS_MANAGEMENT, Level.GLOBAL, "CREATE POLICY"),
    ALTER_ROW_POLICY(ACCESS_MANAGEMENT, Level.GLOBAL, "ALTER POLICY"),
    DROP_ROW_POLICY(ACCESS_MANAGEMENT, Level.GLOBAL, "DROP POLICY"),
    CREATE_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "CREATE PROFILE"),
    ALTER_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "ALTER PROFILE"),
    DROP_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "DROP PROFILE"),
    CREATE_TOKEN(ACCESS_MANAGEMENT, Level.GLOBAL),
    SET_DEFINER(ACCESS_MANAGEMENT, Level.GLOBAL),
    ALLOW_SQL_SECURITY_NONE(ACCESS_MANAGEMENT, Level.GLOBAL),
    SHOW_ACCESS(ACCESS_MANAGEMENT, Level.GLOBAL),
    SHOW_USERS(SHOW_ACCESS, Level.GLOBAL),
    SHOW_ROLES(SHOW_ACCESS, Level.GLOBAL),
    SHOW_ROW_POLICIES(SHOW_ACCESS, Level.GLOBAL, "SHOW POLICIES"),
    SHOW_SETTINGS_PROFILES(SHOW_ACCESS, Level.GLOBAL, "SHOW PROFILES");

    /** The places at which a privilege can be granted, from the widest to the narrowest. */
    public enum Level {
        GLOBAL,
        DATABASE,
        TABLE,
        COLUMN
    }

    private static final Map<Privilege, Set<Privilege>> PARTS = findParts();

    private final @Nullable Privilege group;
    private final Level narrowest;
    private final @Nullable String alias;

    Privilege(@Nullable Privilege group, Level narrowest) {
        this(group, narrowest, null);
    }

    Privilege(@Nullable Privilege group, Level narrowest, @Nullable String alias) {
        this.group = group;
        this.narrowest = narrowest;
        this.alias = alias;
    }

    private static Map<Privilege, Set<Privilege>> findParts() {
        Map<Privilege, Set<Privilege>> parts = new EnumMap<>(Privilege.class);
        for (Privilege part : values()) {
            for (Privilege above = part.members().isEmpty() ? part : null; above != null; above = above.group) {
                parts.computeIfAbsent(above, key -> EnumSet.noneOf(Privilege.class))
                        .add(part);
            }
        }
        return parts;
    }

    private List<Privilege> members() {
        return Arrays.stream(values()).filter(each -> each.group == this).toList();
    }

    public static Optional<Privilege> find(String words) {
        return Arrays.stream(values())
                .filter(each -> each.toString().equals(words) || words.equals(each.alias))
                .findFirst();
    }

    /** The single privileges that it stands for where it is granted at this level. */
    public Set<Privilege> parts(Level level) {
        Set<Privilege> parts = EnumSet.copyOf(requireNonNull(PARTS.get(this)));
        parts.removeIf(part -> part.narrowest.compareTo(level) < 0);
        return parts;
    }

    /** The shortest list that stands for those of the single privileges that are under this one. */
    public List<Privilege> summarize(Set<Privilege> singles, Level level) {
        Set<Privilege> parts = parts(level);
        // ALL on a column would take in whatever a later release allows there.
        return !parts.isEmpty() && !(this == ALL && level == Level.COLUMN) && singles.containsAll(parts)
                ? List.of(this)
                : members().stream()
                        .flatMap(member -> member.summarize(singles, level).stream())
                        .toList();
    }

    @Override
    public String toString() {
        return name().replace('_', ' ');
    }
}
