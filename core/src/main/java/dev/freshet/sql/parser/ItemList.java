package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.regex.Pattern;

/**
 * The items of a bracketed list. Past the first thousand, a constant is kept only as its place in the text and is parsed
 * again when asked for, since a syntax tree takes twenty times the memory of its text.
 */
final class ItemList extends AbstractList<Expr> implements RandomAccess, Syntax.SparseList {
    private static final int ALWAYS_KEPT = 1000;
    private static final Pattern MAKES_CONSTANT = Pattern.compile("tuple|array|CAST|to[A-Z]\\w+");

    private final String text;
    private final Map<Integer, Expr> kept = new LinkedHashMap<>();
    /** The offset, line and column of each item. */
    private int[] places = new int[0];

    private int size;

    private ItemList(String text) {
        this.text = text;
    }

    /** The given items, and those up to the closing symbol, which is taken too. A last comma is allowed. */
    static List<Expr> until(String closing, List<Expr> first, Tokens in) {
        ItemList list = new ItemList(in.text());
        first.forEach(item -> list.kept.put(list.size++, item));
        in.forEachUntil(closing, () -> list.read(in));
        return list.kept.size() == list.size ? List.copyOf(list.kept.values()) : list;
    }

    private void read(Tokens in) {
        Token first = in.peek();
        int start = first.end() - first.text().length();
        boolean isLiteral = size >= ALWAYS_KEPT
                && (first.is(Token.Kind.NUMBER) || first.is(Token.Kind.STRING))
                && in.peek(1).is(",");
        if (isLiteral) {
            in.take();
        } else {
            int parameters = in.parametersRead();
            Expr item = ExpressionParser.aliased(in);
            if (size < ALWAYS_KEPT || in.parametersRead() != parameters || !isConstant(item)) {
                kept.put(size++, item);
                return;
            }
        }
        if (places.length < 3 * size + 3) {
            places = Arrays.copyOf(places, 5 * size);
        }
        places[3 * size] = start;
        places[3 * size + 1] = first.position().line();
        places[3 * size + 2] = first.position().column();
        size++;
    }

    private static boolean isConstant(Expr item) {
        return item instanceof Expr.Literal
                || (item instanceof Expr.Call call
                        && Syntax.isPlain(call)
                        && MAKES_CONSTANT.matcher(call.name()).matches()
                        && call.arguments().stream().allMatch(ItemList::isConstant));
    }

    @Override
    public List<Expr> kept() {
        return List.copyOf(kept.values());
    }

    @Override
    public Expr get(int index) {
        Expr item = kept.get(Objects.checkIndex(index, size));
        return item != null
                ? item
                : ExpressionParser.aliased(new Tokens(
                        text, places[3 * index], new Position(places[3 * index + 1], places[3 * index + 2])));
    }

    @Override
    public int size() {
        return size;
    }
}
