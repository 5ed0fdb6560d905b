package dev.freshet.context;

import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.List;

/** What a row of a subscription says. All but INSERT and DELETE are marks. */
public enum ChangeAction {
    /** The client must forget its rows, as the whole result follows. */
    RESET,
    /** The client's rows of this version stand, and only changes follow. */
    RESUME,
    INSERT,
    DELETE,
    /** The client's rows are now the result at this version. */
    COMMIT,
    HEARTBEAT;

    /** The columns that follow the query's own. */
    public static final List<Field> COLUMNS =
            List.of(new Field("change$action", Types.STRING), new Field("change$version", Types.UINT64));
}
