package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A relation under an alias. Columns are always qualified, since a bare name could mean an alias of the select list. */
record Source(Relation relation, String alias) implements Syntax {
    /** All of a source's columns as sort keys, however it shrinks. Rows that still tie are alike. */
    record TotalOrder(Source source) implements Syntax {
        @Override
        public String sql() {
            return source.columns().stream().map(Value::sql).collect(joining(", "));
        }

        @Override
        public List<Source> children() {
            return List.of(source);
        }

        @Override
        public Syntax withChildren(List<Syntax> children) {
            return new TotalOrder((Source) children.get(0));
        }
    }

    List<Value> columns() {
        return relation.columns().stream()
                .map(column -> column.in(alias + ".$", column.kind()))
                .toList();
    }

    @Override
    public String sql() {
        return relation.sql() + " AS " + alias + (relation instanceof Table table && table.merges() ? " FINAL" : "");
    }

    @Override
    public List<Relation> children() {
        return List.of(relation);
    }

    @Override
    public Syntax withChildren(List<Syntax> children) {
        return new Source((Relation) children.get(0), alias);
    }
}
