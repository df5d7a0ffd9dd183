//! What can be wrong with any record or file. Each rule has its meaning, then its remedy.

rules! { RECORD:
    JSON_SYNTAX "json-syntax" Error
        "The record, or a testimony attached to it, is not JSON or not UTF-8. `NaN` and lone \
         surrogates count."
        "Go to the line and column in the message. For an attachment they count within its \
         `content`.";
    TOO_LARGE "too-large" Error
        "The record is over 64 MiB."
        "Look for several records that were saved as one value, and save one a line.";
    TOO_DEEP "too-deep" Error
        "Arrays and objects nest more than 128 levels."
        "Look for a structure that was serialized into itself.";
    UNKNOWN_RECORD "unknown-record" Error
        "JSON without the [keys of any record](formats.md#telling-records-apart)."
        "Keep other JSON out of the folder, or name the files.";
    SCHEMA "schema" Error
        "A key is missing, repeated or has a wrong value. Each gets its own finding."
        "Correct the value at the path; see [Formats](formats.md).";
    RECORD_EMPTY "record-empty" Warning
        "A conversation has no messages, or a finished decision has no rounds. The record counts \
         as unchecked."
        "Look at what was saved. It is often a failed API reply, or a wrapper that onrecord does \
         not know, with the records inside it.";
    FILE_UNREAD "file-unread" Warning
        "A folder holds a file that may have records and was not read: an archive, a compressed \
         file without a JSON suffix, a link that leads nowhere, or an empty JSON file."
        "Unpack or rename the file, or move it out of the folder.";
}
