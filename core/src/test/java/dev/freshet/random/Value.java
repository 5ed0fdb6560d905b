package dev.freshet.random;

import java.util.List;
import java.util.stream.Stream;

/** A typed expression, or a column by its name. */
record Value(Syntax syntax, Kind kind) {
    Value(String sql, Kind kind) {
        this(Text.of(sql), kind);
    }

    String sql() {
        return syntax.sql();
    }

    /** Puts this value wherever the pattern has a dollar sign. */
    Value in(String pattern, Kind result) {
        return new Value(pattern.replace("$", sql()), result);
    }

    static List<Value> ofKind(List<Value> values, Kind... kinds) {
        return values.stream()
                .filter(value -> List.of(kinds).contains(value.kind))
                .toList();
    }

    static List<Value> scalars(List<Value> values) {
        return values.stream().filter(value -> value.kind != Kind.ARRAY).toList();
    }

    static List<Value> concat(List<Value> first, List<Value> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
