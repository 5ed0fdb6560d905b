package dev.freshet.advice;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Writes the query and the name of an advised view. */
final class ViewText {
    private static final int MAX_NAME_LENGTH = 40;

    private ViewText() {}

    static String query(Candidate candidate) {
        // An alias would hide a column of its name, unless that is always named with its table, as in a join.
        Set<String> taken = new HashSet<>();
        if (candidate.source().tables().size() == 1) {
            candidate.source().table().columns().forEach(column -> taken.add(column.name()));
        }
        List<String> items = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (Key key : candidate.keys()) {
            boolean isColumn = Parser.expression(key.sql()) instanceof Expr.Identifier name
                    && name.parts().size() == 1;
            String name = isColumn ? key.sql() : free(label(key), taken);
            items.add(isColumn ? name : key.sql() + " AS " + name);
            keys.add(name);
        }
        candidate.measures().forEach(measure -> items.add(measure.sql() + " AS " + free(label(measure.sql()), taken)));
        return SqlText.oneLine(Parser.query(candidate.source().select(items, candidate.filters(), keys)));
    }

    private static String label(Key key) {
        Key.Bucket bucket = key.bucket();
        return bucket == null || bucket.source().equals(key.sql())
                ? label(key.sql())
                : bucket.unit().name().toLowerCase(Locale.ROOT);
    }

    /** The names of an expression's function and columns. Its literals stay out of names. */
    private static String label(String sql) {
        Expr expression = Parser.expression(sql);
        Stream<String> columns = Syntax.parts(expression)
                .flatMap(part -> part instanceof Expr.Identifier name
                        ? Stream.of(name.parts().get(name.parts().size() - 1))
                        : Stream.empty())
                .filter(name -> !name.startsWith(ExpressionWriter.PARAMETER))
                .distinct();
        return shortened(Stream.concat(
                        expression instanceof Expr.Call call ? Stream.of(call.name()) : Stream.empty(), columns)
                .collect(joining("_")));
    }

    private static String shortened(String words) {
        String plain = words.replaceAll("\\W+", "_");
        return plain.substring(0, Math.min(plain.length(), MAX_NAME_LENGTH)).replaceFirst("_+$", "");
    }

    private static String free(String label, Set<String> taken) {
        String start = label.isEmpty() ? "value" : label;
        String name = start;
        for (int number = 1; !taken.add(name); number++) {
            name = start + "_" + number;
        }
        return Quoting.identifier(name);
    }

    static QualifiedName name(Candidate candidate, String query) {
        String keys = candidate.keys().stream().map(ViewText::label).collect(joining("_"));
        return name(candidate.source().table(), keys.isEmpty() ? "totals" : "by_" + keys, query);
    }

    /** It ends in a hash of the query, so the same advice always has the same name, and other advice never has. */
    static QualifiedName name(TableDefinition table, String words, String query) {
        return new QualifiedName(
                table.name().database(),
                shortened(table.name().table() + "_" + words) + "_"
                        + DigestUtils.sha256Hex(query).substring(0, 8));
    }
}
