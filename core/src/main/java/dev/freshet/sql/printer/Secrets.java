package dev.freshet.sql.printer;

import dev.freshet.sql.tree.Expr;
import java.util.Set;
import java.util.regex.Pattern;

/** Where the definition of a table or a view can hold a credential. */
final class Secrets {
    static final String HIDDEN = "'[HIDDEN]'";

    /** Finds the start of the text after which there may be one. */
    static final Pattern AHEAD = Pattern.compile(
            "(?i)\\b(iceberg(S3|REST|Azure)?|s3)(Cluster)?[\"`]?\\s*\\(|\\b(kafka_sasl_password|catalog_credential|auth_token|aws_secret_access_key|spark_remote)\\b");

    private static final Set<String> SETTINGS =
            Set.of("kafka_sasl_password", "catalog_credential", "auth_token", "aws_secret_access_key");

    private Secrets() {}

    /** A bucket's URL and key are followed by the secret, perhaps a session's token, and perhaps the format. */
    static boolean isArgument(Expr.Call call, int place) {
        return (call.name().equalsIgnoreCase("icebergS3") || call.name().equalsIgnoreCase("iceberg"))
                && place >= 2
                && !(call.arguments().get(place) instanceof Expr.Literal literal && "Parquet".equals(literal.value()));
    }

    /** The address of a Spark cluster holds its token among the parameters that follow a semicolon. */
    static boolean isSetting(String name, String value) {
        return SETTINGS.contains(name) || (name.equals("spark_remote") && value.contains(";"));
    }
}
