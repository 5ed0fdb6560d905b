package dev.freshet.analyze.data;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Works out what the arguments of {@code file()}, {@code url()}, {@code s3()} and {@code format()} mean. */
public final class DataCalls {
    private static final Set<String> READ_FILES =
            Set.of("file", "url", "s3", "filecluster", "urlcluster", "s3cluster", "format");
    private static final List<String> OPTIONS = List.of("format", "structure", "compression");

    private final String function;
    private final List<String> positional = new ArrayList<>();
    private final Map<String, String> named = new HashMap<>();
    private final Map<String, String> headers = new LinkedHashMap<>();

    /** The function gives the string that an argument stands for. */
    public DataCalls(String name, List<Expr> arguments, Function<Expr, String> text) {
        this.function = name;
        for (Expr argument : arguments) {
            if (argument instanceof Expr.Call call
                    && call.name().equals("headers")
                    && (name.equals("url") || name.equals("s3"))) {
                call.arguments().stream()
                        .map(DataCalls::pair)
                        .forEach(pair -> headers.put(text.apply(pair.get(0)), text.apply(pair.get(1))));
            } else if (argument instanceof Expr.Call call && call.name().equals("equals")) {
                String option = text.apply(call.arguments().get(0)).replaceFirst("^compression_method$", "compression");
                if (!OPTIONS.contains(option)) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            argument.position(),
                            "Only these arguments can be given by name: " + String.join(", ", OPTIONS));
                }
                named.put(option, text.apply(call.arguments().get(1)));
            } else {
                positional.add(text.apply(argument));
            }
        }
    }

    /** Whether it is one of the functions whose columns may be inferred from their data. */
    public static boolean readsFiles(Expr.Call call) {
        return READ_FILES.contains(call.name().toLowerCase(Locale.ROOT));
    }

    private static List<Expr> pair(Expr header) {
        if (header instanceof Expr.Call call && call.name().equals("equals")) {
            return call.arguments();
        }
        throw new QueryException(
                BAD_ARGUMENTS, header.position(), "headers() takes pairs such as 'Accept' = 'text/csv'");
    }

    public DataRequest request(Predicate<String> isFormat) {
        if (positional.isEmpty()) {
            throw wrongCount();
        }
        String first = positional.get(0);
        return switch (function) {
            case "file" -> withOptions(new DataRequest.Local(first), 1);
            case "url" -> withOptions(new DataRequest.Web(first, headers), 1);
            case "s3" -> bucket(name -> DataRequest.isAuto(name) || isFormat.test(name));
            default -> inline();
        };
    }

    /** Only their values tell the credentials from the format that would otherwise stand in their place. */
    private DataRequest bucket(Predicate<String> isFormat) {
        int count = positional.size();
        if (count == 1 || isFormat.test(positional.get(1)) || positional.get(1).equalsIgnoreCase("NOSIGN")) {
            return withOptions(
                    new DataRequest.Bucket(positional.get(0), "", "", "", headers),
                    count == 1 || isFormat.test(positional.get(1)) ? 1 : 2);
        }
        if (count == 2) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The second argument of s3() is neither a format, nor NOSIGN, nor a key with its secret");
        }
        boolean hasToken = count > 3 && !isFormat.test(positional.get(3));
        return withOptions(
                new DataRequest.Bucket(
                        positional.get(0),
                        positional.get(1),
                        positional.get(2),
                        hasToken ? positional.get(3) : "",
                        headers),
                hasToken ? 4 : 3);
    }

    private DataRequest inline() {
        int count = positional.size();
        if (count < 2 || count > 3 || !named.isEmpty()) {
            throw wrongCount();
        }
        return new DataRequest(
                new DataRequest.Text(positional.get(count - 1)),
                positional.get(0),
                count == 3 ? positional.get(1) : DataRequest.AUTO,
                DataRequest.AUTO,
                false);
    }

    private DataRequest withOptions(DataRequest.Origin origin, int taken) {
        if (positional.size() - taken > OPTIONS.size()) {
            throw wrongCount();
        }
        List<String> values = IntStream.range(0, OPTIONS.size())
                .mapToObj(i -> named.getOrDefault(
                        OPTIONS.get(i), taken + i < positional.size() ? positional.get(taken + i) : DataRequest.AUTO))
                .toList();
        return new DataRequest(origin, values.get(0), values.get(1), values.get(2), false);
    }

    private QueryException wrongCount() {
        String options = " [, format [, structure [, compression]]]";
        String form = switch (function) {
            case "file" -> "path" + options;
            case "url" -> "url" + options;
            case "s3" -> "url [, NOSIGN | key, secret [, token]]" + options;
            default -> "format [, structure], data";
        };
        return new QueryException(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function %s takes (%s)".formatted(function, form));
    }
}
