package dev.freshet.sql.tree;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One comma-separated command of ALTER TABLE. */
public sealed interface Alteration {
    /** Assignments iterate in the order written. */
    record Update(Map<String, Expr> assignments, Expr where) implements Alteration {}

    record Delete(Expr where) implements Alteration {}

    record AddColumn(
            ColumnDeclaration column,
            boolean ifNotExists,
            boolean first,
            @Nullable String after) implements Alteration {}

    record DropColumn(String name, boolean ifExists) implements Alteration {}

    record RenameColumn(String name, String newName, boolean ifExists) implements Alteration {}

    /** COMMENT COLUMN is this with a comment alone. */
    record ModifyColumn(
            ColumnDeclaration column,
            boolean ifExists,
            boolean first,
            @Nullable String after) implements Alteration {}

    /** MODIFY COLUMN .. REMOVE. The property is COMMENT, TTL or a kind of default. */
    record RemoveProperty(String column, String property, boolean ifExists) implements Alteration {}

    /** CLEAR COLUMN gives each row the column's default. MATERIALIZE COLUMN does so only if that is MATERIALIZED. */
    record ResetColumn(String column, boolean clears, boolean ifExists, Partition partition) implements Alteration {}

    record AddElement(TableElement element, boolean ifNotExists) implements Alteration {}

    record DropElement(Class<? extends TableElement> kind, String name, boolean ifExists) implements Alteration {}

    record ModifyComment(String comment) implements Alteration {}

    /** REMOVE SAMPLE BY has no key. */
    record ModifySampleBy(@Nullable Expr key) implements Alteration {}

    record MaterializeTtl(Partition partition) implements Alteration {}

    record ModifyOrderBy(List<Expr> key) implements Alteration {}

    /** REMOVE TTL is an empty list. */
    record ModifyTtl(List<TableLayout.Ttl> ttl) implements Alteration {}

    /** MODIFY SETTING and RESET SETTING. */
    record ModifySettings(Map<String, String> changed, List<String> reset) implements Alteration {}

    record ModifyQuery(Query query) implements Alteration {}

    /** DELETE EXPIRED, on a view that keeps expired rows. */
    record DeleteExpired(Expr where) implements Alteration {}

    /** Only with DISCARD may it erase rows that the view's query no longer gives. */
    record ConvertToManaged(Map<String, String> settings, boolean discards) implements Alteration {}

    record ModifyRefresh(RefreshClause clause) implements Alteration {}

    /** The other table is the source of REPLACE and ATTACH .. FROM, and the destination of MOVE. */
    record OnPartition(
            PartitionAction action,
            Partition partition,
            @Nullable Name other) implements Alteration {}

    enum PartitionAction {
        DROP,
        DETACH,
        ATTACH,
        REPLACE,
        MOVE
    }

    /** {@code PARTITION value} or {@code PARTITION ID 'id'}; with neither, {@code PARTITION ALL}. */
    record Partition(@Nullable Expr value, @Nullable String id) {}
}
