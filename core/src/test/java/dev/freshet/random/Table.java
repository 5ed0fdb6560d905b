package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** One of the tables. */
record Table(String name, List<Field> fields, String engine) implements Relation {
    /** A key cannot be updated. */
    record Field(String name, Kind kind, String type, boolean key) {}

    static final Table A = new Table(
            "a",
            List.of(
                    new Field("n1", Kind.NUMBER, "Int32", false),
                    new Field("n2", Kind.NUMBER, "Nullable(Int32)", false),
                    new Field("s1", Kind.STRING, "String", false),
                    new Field("d1", Kind.DATE, "Date", false),
                    new Field("ts1", Kind.TIME, "DateTime", true),
                    new Field("m1", Kind.DECIMAL, "Decimal(9, 2)", false),
                    new Field("f1", Kind.FLOAT, "Float64", false),
                    new Field("xs1", Kind.ARRAY, "Array(Int32)", false)),
            "MergeTree ORDER BY ts1");

    static final Table B = new Table(
            "b",
            List.of(
                    new Field("n1", Kind.NUMBER, "UInt8", false),
                    new Field("n2", Kind.NUMBER, "Nullable(Int64)", false),
                    new Field("s1", Kind.STRING, "Nullable(String)", false),
                    new Field("d1", Kind.DATE, "Date", false),
                    new Field("m1", Kind.DECIMAL, "Nullable(Decimal(12, 2))", false),
                    new Field("f1", Kind.FLOAT, "Nullable(Float64)", false),
                    new Field("xs1", Kind.ARRAY, "Array(Int32)", false)),
            "MergeTree ORDER BY tuple()");

    static final Table REPLACING = new Table(
            "r",
            List.of(
                    new Field("n1", Kind.NUMBER, "Int32", true),
                    new Field("n2", Kind.NUMBER, "Nullable(Int32)", false),
                    new Field("n3", Kind.NUMBER, "UInt32", true),
                    new Field("s1", Kind.STRING, "LowCardinality(String)", true),
                    new Field("d1", Kind.DATE, "Date", false),
                    new Field("ts1", Kind.TIME, "DateTime", false),
                    new Field("m1", Kind.DECIMAL, "Decimal(9, 2)", false)),
            "ReplacingMergeTree(n3) ORDER BY (n1, s1)");

    static final Table SUMMING = new Table(
            "u",
            List.of(
                    new Field("n1", Kind.NUMBER, "Int32", true),
                    new Field("n2", Kind.NUMBER, "Int32", false),
                    new Field("s1", Kind.STRING, "String", true),
                    new Field("d1", Kind.DATE, "Date", false),
                    new Field("m1", Kind.DECIMAL, "Decimal(9, 2)", false),
                    new Field("f1", Kind.FLOAT, "Float64", false)),
            "SummingMergeTree ORDER BY (n1, s1)");

    static final List<Table> ALL = List.of(A, B, REPLACING, SUMMING);

    /** Such a table is always read with FINAL, since its other rows depend on when it merged. */
    boolean merges() {
        return !engine.startsWith("MergeTree");
    }

    String create() {
        String columns =
                fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", "));
        return "CREATE TABLE %s (%s) ENGINE = %s".formatted(name, columns, engine);
    }

    @Override
    public List<Value> columns() {
        return fields.stream()
                .map(field -> new Value(field.name(), field.kind()))
                .toList();
    }

    @Override
    public int rows() {
        return 18;
    }

    @Override
    public int depth() {
        return 0;
    }

    @Override
    public String sql() {
        return name;
    }

    @Override
    public List<Syntax> children() {
        return List.of();
    }

    @Override
    public Syntax withChildren(List<Syntax> children) {
        return this;
    }
}
