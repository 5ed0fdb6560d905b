package dev.freshet.sql.printer;

import static java.util.stream.Collectors.joining;

import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.WebSource;
import dev.freshet.type.Quoting;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Prints CREATE DICTIONARY after its name. The password of a source on this server is never kept. */
final class DictionaryPrinter {
    private DictionaryPrinter() {}

    static void print(Dictionary dictionary, SqlWriter out) {
        ExpressionPrinter expressions = new ExpressionPrinter(out);
        out.line().add("(");
        out.column(dictionary.columns(), column -> {
            out.add(Quoting.backQuoted(column.name()) + " " + column.type());
            out.optional(" DEFAULT ", column.fallback(), expressions::unaliased);
            out.optional(" EXPRESSION ", column.expression(), expressions::unaliased);
            out.addIf(column.isParent(), " HIERARCHICAL");
        });
        out.line().add(")").line().add("PRIMARY KEY ").join(dictionary.keys(), ", ", out::name);
        WebSource web = dictionary.source().web();
        out.line()
                .add(
                        web == null
                                ? "SOURCE(CLICKHOUSE(" + options(source(dictionary.source(), out)) + "))"
                                : "SOURCE(HTTP(" + web(web, out) + "))");
        if (dictionary.lifetime() != null) {
            out.line()
                    .add("LIFETIME(MIN " + dictionary.lifetime().min() + " MAX "
                            + dictionary.lifetime().max() + ")");
        }
        out.line()
                .add("LAYOUT(" + dictionary.layout().name() + "("
                        + options(dictionary.layout().options()) + "))");
        if (!dictionary.range().isEmpty()) {
            out.line()
                    .add("RANGE(MIN ")
                    .join(dictionary.range(), " MAX ", out::name)
                    .add(")");
        }
        if (web != null && !web.settings().isEmpty()) {
            out.line().add("SETTINGS(");
            new QueryPrinter(out).assignments(web.settings());
            out.add(")");
        }
    }

    private static String web(WebSource web, SqlWriter out) {
        UnaryOperator<String> secret = value -> out.showsSecrets() ? Quoting.string(value) : Secrets.HIDDEN;
        String url = web.url().equals(web.shownUrl()) ? Quoting.string(web.url()) : secret.apply(web.url());
        String login = web.user().isEmpty()
                ? ""
                : " CREDENTIALS(USER %s PASSWORD %s)"
                        .formatted(Quoting.string(web.user()), secret.apply(web.password()));
        String headers = web.headers().entrySet().stream()
                .map(header -> "HEADER(NAME %s VALUE %s)"
                        .formatted(Quoting.string(header.getKey()), secret.apply(header.getValue())))
                .collect(joining(" "));
        return "URL " + url + " FORMAT " + Quoting.string(web.format()) + login
                + (headers.isEmpty() ? "" : " HEADERS(" + headers + ")");
    }

    private static Map<String, String> source(Dictionary.Source source, SqlWriter like) {
        Map<String, String> options = new LinkedHashMap<>();
        Optional<Name> table = Optional.ofNullable(source.table());
        table.map(Name::database).ifPresent(database -> options.put("db", database));
        table.ifPresent(name -> options.put("table", name.table()));
        Optional.ofNullable(source.where()).ifPresent(where -> {
            SqlWriter text = like.another();
            new ExpressionPrinter(text).print(where);
            options.put("where", text.toString());
        });
        Optional.ofNullable(source.query()).ifPresent(query -> {
            SqlWriter text = like.another();
            new QueryPrinter(text).print(query);
            options.put("query", text.toString());
        });
        Optional.ofNullable(source.user()).ifPresent(user -> options.put("user", user));
        return options;
    }

    private static String options(Map<String, String> options) {
        return options.entrySet().stream()
                .map(option -> Quoting.identifier(option.getKey().toUpperCase(Locale.ROOT)) + " "
                        + Quoting.string(option.getValue()))
                .collect(joining(" "));
    }
}
