package dev.freshet.analyze.data;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.List;
import java.util.Map;

/**
 * The data that a table function reads. The format, the structure and the compression may each be {@link #AUTO}.
 *
 * @param namesFiles asks for the {@link #FILE_COLUMNS} after the data's own columns
 * @param neededRows is how many of the first rows the query uses
 */
public record DataRequest(
        Origin origin, String format, String structure, String compression, boolean namesFiles, long neededRows) {
    public static final String AUTO = "auto";
    public static final List<String> FILE_COLUMNS = List.of("_path", "_file");

    public sealed interface Origin {}

    /** Local files. */
    public record Local(String pattern) implements Origin {}

    /** The data stands in the statement. */
    public record Text(String data) implements Origin {}

    /** An external table, or under the name {@link #INPUT} the data of an INSERT .. SELECT. */
    public record Sent(String name) implements Origin {
        public static final String FUNCTION = "externalTable";
        public static final String INPUT = "";
    }

    public record Web(String pattern, Map<String, String> headers) implements Origin {
        @Override
        public String toString() {
            return "url()";
        }
    }

    /** Objects in S3. Without a key, requests are not signed. */
    public record Bucket(String pattern, String key, String secret, String token, Map<String, String> headers)
            implements Origin {
        @Override
        public String toString() {
            return "s3()";
        }
    }

    public DataRequest(Origin origin, String format, String structure, String compression, boolean namesFiles) {
        this(origin, format, structure, compression, namesFiles, Long.MAX_VALUE);
    }

    public DataRequest needing(long rows) {
        return new DataRequest(origin, format, structure, compression, namesFiles, rows);
    }

    public static boolean isAuto(String option) {
        return option.equalsIgnoreCase(AUTO);
    }

    public DataRequest withFileNames() {
        return new DataRequest(origin, format, structure, compression, true, neededRows);
    }

    /** The columns that a structure such as {@code id UInt32, name String} lists. */
    public static List<Field> columns(String structure) {
        try {
            if (Parser.type("Tuple(" + structure + ")") instanceof Type.Tuple tuple
                    && !tuple.names().isEmpty()) {
                return tuple.namedFields();
            }
        } catch (QueryException failure) {
            throw failure.within("in the structure");
        }
        throw new QueryException(BAD_ARGUMENTS, "A structure lists names with types, such as 'id UInt32, name String'");
    }
}
