package dev.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Asserts that printing a tree and parsing the text gives the same tree. */
public final class RoundTrip {
    private RoundTrip() {}

    /** Statements that have no printed form are checked through the queries and expressions inside them. */
    public static void assertSurvives(Object node) {
        if (node instanceof Expr expression && !(node instanceof Expr.Default)) {
            assertSame(node, SqlText.of(expression), Parser::expression);
        } else if (node instanceof Query query) {
            assertSame(node, SqlText.of(query), Parser::query);
        } else if (node instanceof Statement statement
                && node.getClass().getSimpleName().startsWith("Create")) {
            assertSame(node, SqlText.of(statement), text -> Parser.command(text).statement());
        } else {
            parts(node).forEach(RoundTrip::assertSurvives);
        }
    }

    /** The tree as text, without positions. */
    static String shape(Object node) {
        return node.toString().replaceAll("(, )?position=line \\d+, column \\d+", "");
    }

    private static void assertSame(Object tree, String text, Function<String, Object> parser) {
        assertThat(shape(parser.apply(text))).as(text).isEqualTo(shape(tree));
    }

    private static Collection<?> parts(Object node) {
        if (node instanceof Record) {
            return Arrays.stream(node.getClass().getRecordComponents())
                    .map(component -> read(component, node))
                    .toList();
        }
        if (node instanceof Map<?, ?> map) {
            return map.values();
        }
        return node instanceof List<?> list ? list : List.of();
    }

    private static Object read(RecordComponent component, Object node) {
        try {
            return component.getAccessor().invoke(node);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
