package dev.freshet.sql.printer;

import static java.util.stream.Collectors.joining;

import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Name;
import dev.freshet.type.Quoting;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Prints CREATE DICTIONARY after its name. A source's password is never kept. */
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
        out.line().add("SOURCE(CLICKHOUSE(" + options(source(dictionary.source(), out)) + "))");
        if (dictionary.lifetime() != null) {
            out.line().add("LIFETIME(" + dictionary.lifetime() + ")");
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
