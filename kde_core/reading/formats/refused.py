"""The formats that are not read: each is named, with the way to get its data out."""

import re

from kde_core.errors import InputError

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"
PASTE = "Copy the numbers from it and paste them."
EXPORT = "Export the data from it as CSV."
RECORDING = "Export the event times or measurements as CSV, .mat or .npy."
REFUSED = (
    (rb"\$FL[23]@|.{40,464}SPSS PORT FILE", "an SPSS file", "In SPSS, choose File > Export > CSV Data."),
    (rb"<stata_dta>|[f-s][\x01\x02]\x01\0", "a Stata file", "In Stata, run: export delimited using data.csv"),
    (
        rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]",
        "an R data file (.RData or .rds)",
        'In R, load it and run: write.csv(x, "data.csv")',
    ),
    (
        rb"ARROW1\0|FEA1.*\0|\xff{4}..\0\0\x10\0",
        "an Arrow (Feather) file",
        'In pandas, run: read_feather(path).to_csv("data.csv")',
    ),
    (rb"PAR1[\0-\x08\x15]", "a Parquet file", 'In pandas, run: read_parquet(path).to_csv("data.csv")'),
    (
        rb"PCFFGRA4|.{0,200}<GraphPadPrismFile|PK\x03\x04.*data/sheets/",
        "a GraphPad Prism file",
        "In Prism, open the data table and choose File > Export, or copy the table and paste it.",
    ),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", "In SAS, run PROC EXPORT with DBMS=CSV."),
    (rb"PK\x03\x04.*xdata\.json", "a jamovi or JASP file", EXPORT),
    (rb"CPYU?A \d", "an Origin project", "In Origin, choose File > Export > ASCII."),
    (rb"SQLite format 3\0", "an SQLite database", "Export a table from it as CSV."),
    (rb"Octave-1-[LB]", "an Octave file", "In Octave, save it again with save -v7."),
    (rb"\x89HDF", "an HDF5 file packed with gzip", "Unpack it first."),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", EXPORT),
    (rb"SIMPLE  = {20}T", "a FITS file", EXPORT),
    (rb"FCS\d\.\d {4}", "a flow cytometry file (FCS)", "Export the events as CSV."),
    (
        rb"(?:\xff\xfe|\xef\xbb\xbf)?(?:\*\0?){3} \0?H\0?e\0?a\0?d\0?e\0?r\0? \0?S",
        "an E-Prime log",
        "Open the .edat file of the same name in E-DataAid, and choose File > Export.",
    ),
    (rb"ABF[ 2].{0,4}\0", "an Axon recording (ABF)", RECORDING),
    (rb"(?:PLEX|NEX[15]).{0,4}\0", "a Plexon or NeuroExplorer recording", RECORDING),
    (rb"#{8} Neuralynx", "a Neuralynx recording", RECORDING),
    (rb"NEURAL(?:EV|CD|SG)|BREVENTS|BRSMPGRP", "a Blackrock recording", RECORDING),
    (
        rb"\x80[\x02-\x05]",
        "a Python pickle",
        "It is never loaded, because it can run code. Save the data as .npy or CSV.",
    ),
    (rb"PK\x03\x04.*xl/workbook\.bin", "a binary Excel workbook (.xlsb)", "In Excel, save it as .xlsx or CSV."),
    (rb"PK\x03\x04.*Index/Document\.iwa", "an Apple Numbers file", "In Numbers, choose File > Export To > CSV."),
    (rb"PK\x03\x04.*(?:word/document|ppt/presentation|opendocument\.)|\{\\rtf", "a document or slides", PASTE),
    (rb"%PDF-", "a PDF", PASTE),
    (OLE + rb".*E\0n\0c\0r\0y\0p\0t\0e\0d\0", "a workbook with a password", "Save it without one, or as CSV."),
    (OLE, "a damaged .xls workbook or another Office file", EXPORT),
    (
        rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype html|html|table)",
        "an HTML or XML file",
        "Open it in a spreadsheet, and save it as .xlsx or CSV.",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", "a picture", "Open a file with the numbers themselves."),
    (rb"PK\x03\x04", "a zip archive", "Unpack it, and open the files in it."),
    (rb".{257}ustar[ \0]", "a tar archive", "Unpack it, and open the files in it."),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7-Zip or RAR archive", "Unpack it, and open the files in it."),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "packed with bzip2, xz or Zstandard", "Unpack it first."),
    (rb"\x1f\x8b", "packed twice with gzip", "Unpack it first."),
)
CONTROL = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
PADDING = re.compile(r"\0\0++(?![^,;\t\r\n])|\0\Z")  # With which loggers fill up their cells, lines or files.
PROBED = 2000


def check_signature(data: bytes) -> None:
    """Refuse a file that starts as one of `REFUSED` does."""
    for signature, what, advice in REFUSED:
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"This is {what}, which cannot be read. {advice}")


def check_is_text(text: str) -> None:
    """Refuse any other binary file, so that stray digits in it never become data. One in ten random bytes counts."""
    start = PADDING.sub("", text[:PROBED])
    if len(CONTROL.findall(start)) > 1 + len(start) / 50:
        raise InputError(
            "This file is not text, nor of a known format. Export the data as CSV. "
            "If it is text, name its encoding, such as utf-16-le."
        )
