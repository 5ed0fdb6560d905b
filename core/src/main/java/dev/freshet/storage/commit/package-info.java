/** Snapshots, locks and commits, and the stored catalog that commits with the rows. */
@NullMarked
package dev.freshet.storage.commit;

import org.jspecify.annotations.NullMarked;
