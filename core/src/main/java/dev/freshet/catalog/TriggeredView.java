package dev.freshet.catalog;

import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view whose query runs on each block that is inserted into its source. The layout is that of its inner table. */
public record TriggeredView(Header header, @Nullable QualifiedName to, TableLayout layout) implements TargetView {
    @Override
    public TriggeredView with(Header other) {
        return new TriggeredView(other, to, layout);
    }

    public List<Trigger> triggers() {
        return Trigger.of(query());
    }

    /** The tables whose inserts fire it. */
    public List<QualifiedName> firedBy() {
        return triggers().stream().map(Trigger::source).distinct().toList();
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateMaterializedView(
                name().syntax(),
                Statement.OnExists.FAIL,
                to == null ? null : to.syntax(),
                columns(),
                List.of(),
                layout,
                false,
                null,
                false,
                List.of(),
                security(),
                query().syntax(),
                comment());
    }
}
