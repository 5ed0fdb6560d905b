/** What memory holds of tables: their recent changes and their arrangements, within one budget. All of it is derived, and may go at any moment. */
@NullMarked
package dev.freshet.storage.memory;

import org.jspecify.annotations.NullMarked;
