package dev.freshet.sql.tree;

import static java.util.stream.Collectors.joining;

import dev.freshet.error.Position;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What SOURCE(HTTP(..)) says of a dictionary.
 *
 * @param user is empty if there are no CREDENTIALS
 * @param settings are the dictionary's own, which tell how to fetch and to parse the rows
 */
public record WebSource(
        String url,
        String format,
        String user,
        String password,
        Map<String, String> headers,
        Map<String, String> settings) {
    public WebSource with(Map<String, String> otherSettings) {
        return new WebSource(url, format, user, password, headers, otherSettings);
    }

    /** The query on {@code url()} that gives the source's rows with these columns. */
    public Query query(List<Field> columns) {
        Map<String, String> sent = new LinkedHashMap<>(headers);
        if (!user.isEmpty()) {
            sent.put(
                    "Authorization",
                    "Basic " + Base64.getEncoder().encodeToString(ByteStrings.bytes(user + ":" + password)));
        }
        String structure = columns.stream()
                .map(column -> Quoting.backQuoted(column.name()) + " " + column.type())
                .collect(joining(", "));
        List<Expr> pairs = sent.entrySet().stream()
                .map(header -> call("equals", List.of(text(header.getKey()), text(header.getValue()))))
                .toList();
        // Braces would make a pattern of the address.
        List<Expr> arguments = List.of(
                text(url.replace("{", "%7B").replace("}", "%7D")),
                text(format),
                text(structure),
                call("headers", pairs));
        return Query.Select.of(
                        List.of(new Expr.Star(Position.NONE)),
                        new From.TableFunction(new Expr.Call("url", arguments, Position.NONE), null),
                        null)
                .withSettings(settings);
    }

    /** The address without its login and its parameters, either of which may be secret. */
    public String shownUrl() {
        return url.replaceFirst("(?s)(?<=//)[^/?#]*@", "").replaceFirst("(?s)[?#@].*", "");
    }

    @Override
    public String toString() {
        return shownUrl();
    }

    private static Expr call(String name, List<Expr> arguments) {
        return new Expr.Call(name, arguments, Position.NONE);
    }

    private static Expr text(String value) {
        return new Expr.Literal(value, Quoting.string(value), Position.NONE);
    }
}
