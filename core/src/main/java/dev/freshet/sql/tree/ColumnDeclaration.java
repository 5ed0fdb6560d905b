package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import dev.freshet.type.Type;
import org.jspecify.annotations.Nullable;

/** A column in CREATE or ALTER. The type may be left to the expression. Codecs are hints, and are not kept. */
public record ColumnDeclaration(
        String name,
        @Nullable Type type,
        Kind kind,
        @Nullable Expr expression,
        @Nullable String comment,
        @Nullable Expr ttl,
        Position position) {

    public ColumnDeclaration withTtl(@Nullable Expr other) {
        return new ColumnDeclaration(name, type, kind, expression, comment, other, position);
    }
    /** What the expression is for. PLAIN has none, and EPHEMERAL need not have one. */
    public enum Kind {
        PLAIN,
        DEFAULT,
        MATERIALIZED,
        ALIAS,
        EPHEMERAL
    }
}
