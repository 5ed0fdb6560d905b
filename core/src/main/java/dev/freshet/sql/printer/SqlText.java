package dev.freshet.sql.printer;

import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.stream.Stream;

/** Prints syntax trees as SQL. Definitions are stored in this form, so parsing it gives the same tree but for positions. */
public final class SqlText {
    private SqlText() {}

    /** Prints an expression on one line. */
    public static String of(Expr expression) {
        SqlWriter out = SqlWriter.oneLine();
        new ExpressionPrinter(out).print(expression);
        return out.toString();
    }

    public static String of(Query query) {
        SqlWriter out = SqlWriter.multiline();
        new QueryPrinter(out).print(query);
        return out.toString();
    }

    public static String oneLine(Query query) {
        SqlWriter out = SqlWriter.oneLine();
        new QueryPrinter(out).print(query);
        return out.toString();
    }

    /** Whether the query has parameters without values, which alone are printed in braces. */
    public static boolean hasParameters(Query query) {
        return Stream.generate(new Lexer(oneLine(query))::next)
                .takeWhile(token -> !token.is(Token.Kind.END))
                .anyMatch(token -> token.is("{"));
    }

    /** Prints what follows {@code ENGINE =} on one line. */
    public static String of(TableLayout layout) {
        SqlWriter out = SqlWriter.oneLine();
        new CreatePrinter(out).layout(layout);
        return out.toString().replaceFirst("^ ENGINE = ", "");
    }

    /** Prints a SELECT or a CREATE statement. No other kind is stored or shown. */
    public static String of(Statement statement) {
        return statement instanceof Statement.Select select ? of(select.query()) : of(statement, SqlWriter.multiline());
    }

    /** A CREATE statement with its credentials, which every other form hides. */
    public static String toStore(Statement statement) {
        return of(statement, SqlWriter.multiline().showingSecrets());
    }

    private static String of(Statement statement, SqlWriter out) {
        CreatePrinter printer = new CreatePrinter(out);
        if (statement instanceof Statement.CreateTable table) {
            printer.table(table);
        } else if (statement instanceof Statement.CreateView view) {
            printer.view(view);
        } else if (statement instanceof Statement.CreateMaterializedView view) {
            printer.materializedView(view);
        } else if (statement instanceof Statement.CreateDictionary dictionary) {
            printer.dictionary(dictionary);
        } else if (statement instanceof Statement.CreateFunction create) {
            out.add("CREATE FUNCTION ").name(create.function().name()).add(" AS ");
            new ExpressionPrinter(out).print(create.function().definition());
        } else if (statement instanceof Statement.CreateStream stream) {
            printer.stream(stream);
        } else if (statement instanceof Statement.CreateDatabase database) {
            printer.database(database);
        } else if (statement instanceof Statement.CreateMirror mirror) {
            printer.mirror(mirror);
        } else {
            throw new IllegalArgumentException(statement.getClass().getSimpleName() + " has no printed form");
        }
        return out.toString();
    }
}
