package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A relation that is defined once and read by name: a managed view, or else a CTE. */
record Named(String name, boolean view, Relation definition) implements Relation {
    /** The relation's query on tables alone: its views become CTEs. */
    static String onTables(Relation relation) {
        return with(within(relation, named -> true), relation);
    }

    /** The views in a piece of SQL, each after those that it reads. */
    static List<Named> views(Syntax syntax) {
        return within(syntax, named -> true).stream().filter(Named::view).toList();
    }

    String create() {
        return "CREATE MATERIALIZED VIEW " + name + " AS " + with(within(definition, named -> !named.view), definition);
    }

    private static List<Named> within(Syntax syntax, Predicate<Named> enter) {
        if (syntax instanceof Named named && !enter.test(named)) {
            return List.of();
        }
        Stream<Named> below = syntax.children().stream().flatMap(child -> within(child, enter).stream());
        return Stream.concat(below, syntax instanceof Named named ? Stream.of(named) : Stream.empty())
                .distinct()
                .toList();
    }

    private static String with(List<Named> ctes, Relation body) {
        if (ctes.isEmpty()) {
            return body.query();
        }
        String with = ctes.stream()
                .map(cte -> cte.name + " AS (" + cte.definition.query() + ")")
                .collect(joining(", ", "WITH ", " "));
        // WITH belongs to one SELECT, and cannot stand before a parenthesis.
        return with + (body instanceof SetOperation ? "SELECT * FROM " + body.sql() : body.query());
    }

    @Override
    public List<Value> columns() {
        return definition.columns();
    }

    @Override
    public int rows() {
        return definition.rows();
    }

    @Override
    public int depth() {
        return definition.depth();
    }

    @Override
    public String sql() {
        return name;
    }

    @Override
    public List<Relation> children() {
        return List.of(definition);
    }

    @Override
    public Syntax withChildren(List<Syntax> children) {
        return new Named(name, view, (Relation) children.get(0));
    }

    @Override
    public List<Relation> simpler() {
        return children();
    }
}
