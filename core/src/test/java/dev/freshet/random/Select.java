package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A SELECT. Its clauses are all that follows the select list. */
record Select(boolean distinct, List<Value> columns, List<Syntax> expressions, Syntax clauses, int rows)
        implements Relation {
    /** Stands in the clauses for the names of all columns, so that an order stays total when one is dropped. */
    static final String ALL_COLUMNS = "{columns}";

    static Select of(List<Value> values, Syntax clauses, int rows) {
        List<Value> columns = new ArrayList<>();
        for (Value value : values) {
            int count = Value.ofKind(columns, value.kind()).size();
            columns.add(new Value(value.kind().prefix + (count + 1), value.kind()));
        }
        return new Select(false, columns, values.stream().map(Value::syntax).toList(), clauses, rows);
    }

    Select asDistinct() {
        return new Select(true, columns, expressions, clauses, rows);
    }

    Select followedBy(String clause, int rowsLeft) {
        return new Select(
                distinct, columns, expressions, Text.of("??", clauses, Items.optional(Text.of(clause))), rowsLeft);
    }

    Select withoutColumn(int index) {
        return new Select(distinct, Syntax.without(columns, index), Syntax.without(expressions, index), clauses, rows);
    }

    @Override
    public String query() {
        String list = IntStream.range(0, columns.size())
                .mapToObj(
                        i -> expressions.get(i).sql() + " AS " + columns.get(i).sql())
                .collect(joining(", "));
        String names = columns.stream().map(Value::sql).collect(joining(", "));
        return (distinct ? "SELECT DISTINCT " : "SELECT ")
                + list
                + clauses.sql().replace(ALL_COLUMNS, names);
    }

    @Override
    public String sql() {
        return "(" + query() + ")";
    }

    @Override
    public List<Syntax> children() {
        return Stream.concat(Stream.of(clauses), expressions.stream()).toList();
    }

    @Override
    public Syntax withChildren(List<Syntax> children) {
        return new Select(distinct, columns, children.subList(1, children.size()), children.get(0), rows);
    }

    @Override
    public List<Relation> simpler() {
        List<Relation> simpler = new ArrayList<>(inputs());
        for (int i = 0; columns.size() > 1 && i < columns.size(); i++) {
            simpler.add(withoutColumn(i));
        }
        if (distinct) {
            simpler.add(new Select(false, columns, expressions, clauses, rows));
        }
        return simpler;
    }
}
