Attribute VB_Name = "Looks"
' Number formats, headings, drop-downs and printing, as xlregress/xlsx/ writes them into a file.
' None of it changes a value, so whatever Excel refuses is passed over.
Option Explicit
Option Private Module

' By these, a later run tells our looks from the user's. xlregress/sheet/ has the same.
Private Const FORMAT_MARK As String = "_|"
Private Const HEADING_COLOUR As Long = &H633A1F
Private Const INPUT_FILL As Long = &HCEF4FF

Private Const MARGIN As Double = 28.8
Private Const MOST_CELLS_APART As Long = 5000

Public Sub SetLook(ByVal target As Range, ByVal formatCode As String, ByVal headingSize As Long, _
        ByVal isInput As Boolean, ByVal wraps As Boolean, ByVal indent As Long)
    On Error Resume Next
    If formatCode <> "" Then SetFormat target, formatCode
    If headingSize > 0 Then
        target.Font.Bold = True
        target.Font.Size = headingSize
        target.Font.Color = HEADING_COLOUR
    End If
    If isInput Then target.Interior.Color = INPUT_FILL
    If wraps Then target.WrapText = True
    If indent > 0 Then target.IndentLevel = indent
    PassOver "look", Err.Number, Err.Description
End Sub

' A format that the user chose stays.
Private Sub SetFormat(ByVal target As Range, ByVal formatCode As String)
    If IsNull(target.NumberFormat) Then
        SetFormat Half(target, True), formatCode
        SetFormat Half(target, False), formatCode
    ElseIf target.NumberFormat = "General" Or InStr(target.NumberFormat, FORMAT_MARK) > 0 Then
        target.NumberFormat = formatCode
    End If
End Sub

' Tables move when a report is refreshed, and a count's format must not come to round a coefficient.
Public Sub ClearLooks(ByVal target As Range)
    On Error GoTo Refused
    If target.CountLarge > 1 And IsMixed(target) Then
        ClearLooks Half(target, True)
        ClearLooks Half(target, False)
        Exit Sub
    End If
    If InStr(target.NumberFormat, FORMAT_MARK) > 0 Then target.NumberFormat = "General"
    If target.Font.Color = HEADING_COLOUR Then
        target.Font.Bold = False
        target.Font.ColorIndex = xlColorIndexAutomatic
    End If
    If target.Interior.Color = INPUT_FILL Then
        target.Interior.Pattern = xlPatternNone
        target.Validation.Delete
    End If
    Exit Sub
Refused:
    PassOver "old look", Err.Number, Err.Description
End Sub

' Beyond a few thousand cells, stripes of the user's colours would take minutes to tell apart.
Private Function IsMixed(ByVal target As Range) As Boolean
    IsMixed = IsNull(target.NumberFormat) Or IsNull(target.Font.Color)
    If target.CountLarge <= MOST_CELLS_APART Then IsMixed = IsMixed Or IsNull(target.Interior.ColorIndex)
End Function

' Between columns first, since a column mostly has one look.
Private Function Half(ByVal target As Range, ByVal isFirst As Boolean) As Range
    Dim high As Long, wide As Long
    high = target.Rows.Count
    wide = target.Columns.Count
    If wide > 1 And isFirst Then
        Set Half = target.Resize(high, wide \ 2)
    ElseIf wide > 1 Then
        Set Half = target.Offset(0, wide \ 2).Resize(high, wide - wide \ 2)
    ElseIf isFirst Then
        Set Half = target.Resize(high \ 2, 1)
    Else
        Set Half = target.Cells(high \ 2 + 1, 1).Resize(high - high \ 2, 1)
    End If
End Function

Public Sub AddDropDown(ByVal target As Range, ByVal choices As String, ByVal heading As String)
    On Error Resume Next
    target.Validation.Delete
    target.Validation.Add Type:=xlValidateList, AlertStyle:=xlValidAlertStop, Formula1:=choices
    target.Validation.ErrorTitle = heading
    PassOver "drop-down", Err.Number, Err.Description
End Sub

' A zoom of 0 fits the sheet to the paper's width. With no printer, Excel may refuse all of this.
Public Sub SetPage(ByVal sheet As Worksheet, ByVal isUpright As Boolean, ByVal zoom As Long, _
        ByVal isOnePage As Boolean, ByVal printed As String)
    Dim setup As PageSetup
    On Error Resume Next
    Set setup = sheet.PageSetup
    setup.Orientation = IIf(isUpright, xlPortrait, xlLandscape)
    setup.LeftMargin = MARGIN
    setup.RightMargin = MARGIN
    setup.TopMargin = MARGIN
    setup.BottomMargin = MARGIN
    setup.PrintArea = printed
    sheet.ResetAllPageBreaks
    If zoom > 0 Then
        setup.Zoom = zoom
    Else
        setup.Zoom = False
        setup.FitToPagesWide = 1
        setup.FitToPagesTall = IIf(isOnePage, 1, False)
    End If
    PassOver "page", Err.Number, Err.Description
End Sub

Public Sub SetPrintTitles(ByVal sheet As Worksheet, ByVal titleRows As String, ByVal titleColumns As String)
    Dim setup As PageSetup
    On Error Resume Next
    Set setup = sheet.PageSetup
    setup.PrintTitleRows = titleRows
    setup.PrintTitleColumns = titleColumns
    PassOver "print titles", Err.Number, Err.Description
End Sub

Public Sub AddPageBreak(ByVal start As Range, ByVal isAbove As Boolean)
    Dim sheet As Worksheet
    On Error Resume Next
    Set sheet = start.Worksheet
    If isAbove Then
        sheet.HPageBreaks.Add start
    Else
        sheet.VPageBreaks.Add start
    End If
    PassOver "page break", Err.Number, Err.Description
End Sub

' They belong to the window, which shows a sheet that has just been added.
Public Sub HideGridlines(ByVal sheet As Worksheet)
    On Error Resume Next
    If sheet Is ActiveSheet Then ActiveWindow.DisplayGridlines = False
    PassOver "gridlines", Err.Number, Err.Description
End Sub
