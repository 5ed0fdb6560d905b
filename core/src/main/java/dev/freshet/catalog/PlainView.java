package dev.freshet.catalog;

import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Statement;

/** A view that stores nothing, and stands for its query. */
public record PlainView(Header header) implements ViewDefinition {
    @Override
    public PlainView with(Header other) {
        return new PlainView(other);
    }

    /** A view with parameters may be created while its query does not hold. It then has no columns and no sources on record. */
    @Override
    public boolean hasKnownSources() {
        return !query().columns().isEmpty();
    }

    @Override
    public String engine() {
        return "View";
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateView(
                name().syntax(), Statement.OnExists.FAIL, columns(), security(), query().syntax(), comment());
    }
}
