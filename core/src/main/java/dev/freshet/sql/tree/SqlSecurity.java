package dev.freshet.sql.tree;

import org.jspecify.annotations.Nullable;

/** The clauses DEFINER and SQL SECURITY of a view. Without a definer, it is the current user. */
public record SqlSecurity(@Nullable String definer, Kind kind) {
    public static final SqlSecurity UNSTATED = new SqlSecurity(null, Kind.DEFINER);

    /** Whose rights the view's query has. The names are the stored format. */
    public enum Kind {
        DEFINER,
        INVOKER,
        NONE
    }
}
