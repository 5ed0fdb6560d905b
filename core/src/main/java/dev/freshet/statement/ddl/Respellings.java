package dev.freshet.statement.ddl;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Guesses at a query's text after a rename, the most natural first. A guess may be wrong, or not even parse. */
final class Respellings {
    /** Each further way in which the name is used doubles the guesses. */
    private static final int MAX_GUESSES = 512;

    /**
     * A replacement for some of the text.
     *
     * @param use is equal for the places that are replaced together or not at all
     */
    private record Edit(int start, int end, String text, Use use) {}

    private record Use(String name, String qualifier, boolean qualifies, boolean isAlias, boolean isTable) {}

    private final String text;
    private final List<Token> tokens;
    private final List<Edit> edits = new ArrayList<>();

    private Respellings(Query query) {
        text = SqlText.oneLine(query);
        tokens = Stream.generate(new Lexer(text)::next)
                .takeWhile(token -> !token.is(Token.Kind.END))
                .toList();
    }

    static Stream<Query> ofColumn(Query query, String from, String to) {
        Respellings guesses = new Respellings(query);
        for (int i = 0; i < guesses.tokens.size(); i++) {
            if (guesses.isName(i, from) && !guesses.is(i + 1, "(")) {
                guesses.replace(i, i, Quoting.backQuoted(to));
            }
        }
        return Stream.concat(Stream.of(query), guesses.all());
    }

    /** The database is that of the query's bare names. */
    static Stream<Query> ofTables(Query query, String database, Map<QualifiedName, QualifiedName> moved) {
        Respellings guesses = new Respellings(query);
        moved.forEach((from, to) -> {
            for (int i = 0; i < guesses.tokens.size(); i++) {
                Token token = guesses.tokens.get(i);
                boolean isQualified = guesses.isQualified(i, from);
                if (guesses.isName(i, from.table())) {
                    boolean isBare = guesses.is(i + 1, ".")
                            || (!isQualified && to.database().equals(database));
                    guesses.replace(isQualified ? i - 2 : i, i, isBare ? Quoting.backQuoted(to.table()) : spelled(to));
                } else if (token.is(Token.Kind.STRING)
                        && Set.of(from.table(), from.database() + "." + from.table())
                                .contains(token.value())) {
                    // The functions of dictionaries take a name as a string.
                    guesses.replace(i, i, Quoting.string(to.database() + "." + to.table()));
                }
            }
        });
        return guesses.all();
    }

    /** Puts a subquery in the table's place that gives the column its old name, as a USING needs. */
    static Stream<Query> behindSubquery(
            Query query, String database, QualifiedName table, List<String> columns, String from, String to) {
        Respellings guesses = new Respellings(query);
        String items = columns.stream()
                .map(name -> (name.equals(from) ? Quoting.backQuoted(to) + " AS " : "") + Quoting.backQuoted(name))
                .collect(joining(", "));
        for (int i = 0; i < guesses.tokens.size(); i++) {
            boolean isQualified = guesses.isQualified(i, table);
            int first = isQualified ? i - 2 : i;
            if (guesses.isName(i, table.table())
                    && (isQualified || table.database().equals(database))
                    && (guesses.is(first - 1, "FROM") || guesses.is(first - 1, "JOIN"))) {
                int alias = guesses.is(i + 1, "AS") ? i + 2 : i;
                boolean isFinal = guesses.is(alias + 1, "FINAL");
                guesses.replace(
                        first,
                        isFinal ? alias + 1 : alias,
                        "(SELECT %s FROM %s%s) AS %s"
                                .formatted(
                                        items,
                                        spelled(table),
                                        isFinal ? " FINAL" : "",
                                        guesses.tokens.get(alias).text()));
            }
        }
        return guesses.all();
    }

    /** Ways to give a query's columns other names: by aliases, and from a subquery. */
    static Stream<Query> withNames(Query query, List<String> present, List<String> wanted) {
        BiFunction<List<Expr>, Boolean, List<Expr>> renamed = (items, unwraps) -> IntStream.range(0, items.size())
                .mapToObj(i -> present.get(i).equals(wanted.get(i))
                        ? items.get(i)
                        : new Expr.Aliased(
                                unwraps && items.get(i) instanceof Expr.Aliased aliased
                                        ? aliased.expression()
                                        : items.get(i),
                                wanted.get(i),
                                Position.NONE))
                .toList();
        List<Expr> items = query.first().items();
        List<Expr> names = present.stream()
                .<Expr>map(name -> new Expr.Identifier(List.of(name), Position.NONE))
                .toList();
        return Stream.concat(
                items.size() == present.size() && items.stream().noneMatch(Expr.Star.class::isInstance)
                        ? Stream.of(withItems(query, renamed.apply(items, true)))
                        : Stream.empty(),
                Stream.of(Query.Select.of(renamed.apply(names, false), new From.Derived(query, null), null)));
    }

    private static Query withItems(Query query, List<Expr> items) {
        return query instanceof Query.SetOperation both
                ? new Query.SetOperation(
                        both.operator(), both.distinct(), withItems(both.left(), items), both.right(), both.position())
                : query.first().withItems(items);
    }

    private static String spelled(QualifiedName name) {
        return Quoting.backQuoted(name.database()) + "." + Quoting.backQuoted(name.table());
    }

    private boolean is(int place, String key) {
        return place >= 0 && place < tokens.size() && tokens.get(place).is(key);
    }

    private boolean isName(int place, String name) {
        return place >= 0
                && tokens.get(place).isName()
                && tokens.get(place).value().equals(name);
    }

    private boolean isQualified(int place, QualifiedName table) {
        return is(place - 1, ".") && isName(place - 2, table.database());
    }

    private void replace(int first, int last, String replacement) {
        Use use = new Use(
                tokens.get(last).text(),
                is(last - 1, ".") ? tokens.get(last - 2).text() : "",
                is(last + 1, "."),
                is(first - 1, "AS"),
                is(first - 1, "FROM") || is(first - 1, "JOIN"));
        edits.add(new Edit(
                tokens.get(first).end() - tokens.get(first).text().length(),
                tokens.get(last).end(),
                replacement,
                use));
    }

    /** Makes the edits of each set of uses, the largest sets first, and those that rename an alias last. */
    private Stream<Query> all() {
        edits.sort(Comparator.comparingInt(Edit::start).reversed());
        List<Use> uses = edits.stream().map(Edit::use).distinct().toList();
        int sets = uses.size() < Integer.numberOfTrailingZeros(MAX_GUESSES) ? 1 << uses.size() : MAX_GUESSES;
        return IntStream.range(0, sets)
                .mapToObj(left -> IntStream.range(0, uses.size())
                        .filter(i -> i >= Integer.SIZE || (left >> i & 1) == 0)
                        .mapToObj(uses::get)
                        .toList())
                .filter(chosen -> !chosen.isEmpty())
                .sorted(Comparator.comparing(
                                (List<Use> chosen) -> chosen.stream().anyMatch(Use::isAlias))
                        .thenComparing(chosen -> -chosen.size()))
                .flatMap(this::edited);
    }

    private Stream<Query> edited(List<Use> chosen) {
        StringBuilder result = new StringBuilder(text);
        edits.stream()
                .filter(edit -> chosen.contains(edit.use))
                .forEach(edit -> result.replace(edit.start, edit.end, edit.text));
        try {
            return Stream.of(Parser.query(result.toString()));
        } catch (QueryException wrong) {
            return Stream.empty();
        }
    }
}
