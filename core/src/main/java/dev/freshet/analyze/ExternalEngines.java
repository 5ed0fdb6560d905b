package dev.freshet.analyze;

import dev.freshet.catalog.TableKind;
import dev.freshet.catalog.TableKinds;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;

/** The ENGINE clause, or the table function, that points at another system. */
public final class ExternalEngines {
    private ExternalEngines() {}

    /** Checks the right to reach that system, and works the arguments out. Any other engine is left as it is. */
    public static Expr.Call settle(Expr.Call engine, Analyzer analyzer) {
        TableKind.Engine known = TableKinds.engine(engine);
        if (known.kind().rows() == TableKind.Rows.LOCAL) {
            return engine;
        }
        known.privileges().forEach(privilege -> analyzer.authority().require(privilege, Place.EVERYWHERE));
        return new Expr.Call(
                engine.name(),
                engine.arguments().stream()
                        .map(argument -> text(argument, analyzer))
                        .toList(),
                engine.position());
    }

    private static Expr text(Expr argument, Analyzer analyzer) {
        Object value = argument instanceof Expr.Identifier word
                ? String.join(".", word.parts())
                : analyzer.constant(argument).value();
        return value instanceof String text ? new Expr.Literal(text, text, argument.position()) : argument;
    }
}
