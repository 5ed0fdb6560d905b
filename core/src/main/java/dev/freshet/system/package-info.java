/** What a system table is and who may see it, and the record of statements and events. */
@NullMarked
package dev.freshet.system;

import org.jspecify.annotations.NullMarked;
