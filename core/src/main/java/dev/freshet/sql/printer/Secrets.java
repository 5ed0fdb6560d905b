package dev.freshet.sql.printer;

import dev.freshet.sql.tree.Expr;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Where the definition of a table or a view can hold a credential. */
final class Secrets {
    static final String HIDDEN = "'[HIDDEN]'";

    /** Finds the start of the text after which there may be one. */
    static final Pattern AHEAD = Pattern.compile(
            "(?i)\\b(iceberg(S3|REST|Azure)?|s3|url|http|(Materialized)?(PostgreSQL|MySQL))(Cluster)?[\"`]?\\s*\\(|\\b(kafka_sasl_password|catalog_credential|auth_token|aws_secret_access_key|spark_remote)\\b");

    private static final Set<String> SETTINGS =
            Set.of("kafka_sasl_password", "catalog_credential", "auth_token", "aws_secret_access_key");

    /** What is known to be no credential where one could stand. Any other format's name is hidden with them. */
    private static final Pattern HARMLESS =
            Pattern.compile("(?i)auto|NOSIGN|Parquet|Arrow|Avro|Native|JSONEachRow|(CSV|TSV|TabSeparated)(WithNames)?");

    private Secrets() {}

    static boolean isArgument(Expr.Call call, int place) {
        String name = call.name().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "url", "s3" -> isOfAddress(name, call.arguments(), place);
            case "urlcluster", "s3cluster" ->
                place > 0
                        && isOfAddress(
                                name,
                                call.arguments().subList(1, call.arguments().size()),
                                place - 1);
            case "postgresql", "mysql" -> place == 4;
            case "materializedpostgresql", "materializedmysql" -> place == 3;
            default -> isOfTable(call, place);
        };
    }

    /** A URL may hold a login or a signature, and a header a token. */
    private static boolean isOfAddress(String function, List<Expr> arguments, int place) {
        Expr argument = arguments.get(place);
        if (place == 0) {
            return !(argument instanceof Expr.Literal url
                    && String.valueOf(url.value()).matches("[^@?]*"));
        }
        if (argument instanceof Expr.Call inner && inner.name().equals("headers")) {
            return true;
        }
        if (!function.startsWith("s3") || !isPositional(argument)) {
            return false;
        }
        List<Expr> before = arguments.subList(1, place).stream()
                .filter(Secrets::isPositional)
                .toList();
        return (before.size() == 1 || (before.size() == 2 && !isHarmless(argument))) && !isHarmless(before.get(0));
    }

    /** Headers and named arguments may stand anywhere, and take no place among the others. */
    private static boolean isPositional(Expr argument) {
        return !(argument instanceof Expr.Call call
                && (call.name().equals("headers") || call.name().equals("equals")));
    }

    private static boolean isHarmless(Expr argument) {
        Object word = argument instanceof Expr.Identifier name
                ? name.parts().get(0)
                : argument instanceof Expr.Literal literal ? literal.value() : "";
        return HARMLESS.matcher(String.valueOf(word)).matches();
    }

    /** A bucket's URL and key are followed by the secret, perhaps a session's token, and perhaps the format. */
    private static boolean isOfTable(Expr.Call call, int place) {
        return (call.name().equalsIgnoreCase("icebergS3") || call.name().equalsIgnoreCase("iceberg"))
                && place >= 2
                && !(call.arguments().get(place) instanceof Expr.Literal literal && "Parquet".equals(literal.value()));
    }

    /** The address of a Spark cluster holds its token among the parameters that follow a semicolon. */
    static boolean isSetting(String name, String value) {
        return SETTINGS.contains(name) || (name.equals("spark_remote") && value.contains(";"));
    }
}
