package dev.freshet.random;

import java.util.List;

/** What follows FROM, the columns that may be read from it, and a guess at its rows. */
record From(Syntax syntax, List<Value> scope, int rows) {
    static From of(Source source) {
        return new From(source, source.columns(), source.relation().rows());
    }

    Syntax where(List<Syntax> conditions) {
        return Text.of(" FROM ??", syntax, Items.conjuncts(" WHERE ", conditions));
    }
}
