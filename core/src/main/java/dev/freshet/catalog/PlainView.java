package dev.freshet.catalog;

import dev.freshet.sql.tree.Statement;

/** A view that stores nothing, and stands for its query. */
public record PlainView(Header header) implements ViewDefinition {
    @Override
    public PlainView with(Header other) {
        return new PlainView(other);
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
