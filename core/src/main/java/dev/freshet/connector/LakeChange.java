package dev.freshet.connector;

import org.jspecify.annotations.Nullable;

/** The difference between two snapshots. Null stands for no rows. */
public interface LakeChange {
    LakeRows kept();

    @Nullable
    LakeRows removed();

    @Nullable
    LakeRows added();
}
