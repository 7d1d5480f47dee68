Attribute VB_Name = "Renderer"
' The steps that change a workbook, and their undoing after a failure. xlregress/excel/steps.py writes them.
Option Explicit
Option Private Module

Private book As Workbook
Private sheet As Worksheet
Private made As Collection  ' new workbooks, sheets, charts and filled ranges; Nothing unless drawing
Private afterFailure As String  ' what to tell the user once written cells must stay; empty until then
Private oldCalculation As Long
Private oldUpdating As Boolean
Private oldEvents As Boolean

Public Sub Draw(ByVal verb As String, ByRef v As Variant)
    Select Case verb
        Case "begin": BeginDrawing
        Case "end": EndDrawing
        Case "keep": KeepSoFar v(0), v(1)
        Case "new workbook": AddWorkbook v(0), v(1)
        Case "new sheet": AddSheet v(0), v(1)
        Case "sheet": Set sheet = book.Worksheets(v(0))
        Case "clear": sheet.Range(v(0)).ClearContents
        Case "clear formats": sheet.Range(v(0)).ClearFormats
        Case "clear style": ClearStyle sheet.Range(v(0))
        Case "values": WriteValues sheet.Range(v(0)), ToGrid(v, 1, False)
        Case "formulas": sheet.Range(v(0)).Formula = ToGrid(v, 1, False)
        Case "style": ApplyStyle sheet.Range(v(0)), v(1), v(2), v(3), v(4)
        Case "look": SetLook sheet.Range(v(0)), v(1), v(2), v(3), v(4), v(5)
        Case "drop-down": AddDropDown sheet.Range(v(0)), v(1), v(2)
        Case "height": sheet.Range(v(0)).RowHeight = v(1)
        Case "page": SetPage sheet, v(0), v(1), v(2), v(3)
        Case "print titles": SetPrintTitles sheet, v(0), v(1)
        Case "page break": AddPageBreak sheet.Range(v(0)), v(1)
        Case "no gridlines": HideGridlines sheet
        Case "width": sheet.Range(v(0)).ColumnWidth = v(1)
        Case "chart": AddChart sheet.Range(v(0)), v(1), made
        Case "chart over": AddChartOver sheet, v(0), made
        Case "take name": TakeName sheet, v(0)
        Case "series": AddSeries book.Worksheets(v(0)).Range(v(1)), book.Worksheets(v(2)).Range(v(3)), v(4)
        Case "markers": ShowMarkers v(0), v(1)
        Case "line": ShowLine v(0), v(1)
        Case "trendline": AddTrendline v(0), v(1)
        Case "axis": SetAxis v(0), v(1), v(2), v(3), v(4), v(5)
        Case "title": SetTitle v(0), v(1)
        Case "name point": NamePoint v(0), v(1), v(2)
        Case "unlist": Unlist v(0)
        Case "text size": SetTextSize v(0)
        Case "no frame": HideFrame
        Case "beside table": SetBesideTable v(0)
        Case "rename drawing": sheet.Shapes.Item(v(0)).Name = v(1)
        Case "remove drawing": sheet.Shapes.Item(v(0)).Delete
        Case "name": sheet.Names.Add Name:=v(0), RefersTo:=v(1), Visible:=False
        Case "workbook name": book.Names.Add Name:=v(0), RefersTo:=v(1), Visible:=False
        Case "remove name": RemoveName v(0)
        Case "remove workbook name": RemoveWorkbookName v(0)
        Case "freeze": FreezeCells sheet.Range(v(0))
        Case "show": If sheet.Visible = xlSheetVisible Then Application.Goto sheet.Range(v(0))
        Case Else: Err.Raise FAILURE, PRODUCT, "Unknown step: " & verb
    End Select
    RaiseInterruption
End Sub

Private Sub BeginDrawing()
    Set book = ActiveWorkbook
    oldCalculation = Application.Calculation
    oldUpdating = Application.ScreenUpdating
    oldEvents = Application.EnableEvents
    Set made = New Collection
    afterFailure = ""
    Application.EnableCancelKey = xlErrorHandler  ' so that Esc cleans up too
    Application.ScreenUpdating = False
    Application.EnableEvents = False
    Application.Calculation = xlCalculationManual
End Sub

' Over an earlier report there is no way back, so from here on a failure removes no cells and nothing made so far.
Private Sub KeepSoFar(ByVal message As String, ByVal mayCancel As Boolean)
    Application.EnableCancelKey = xlDisabled
    Set made = New Collection
    afterFailure = message
    If mayCancel Then Application.EnableCancelKey = xlErrorHandler
End Sub

Private Sub EndDrawing()
    Set made = Nothing
    Application.Calculation = oldCalculation
    Application.EnableEvents = oldEvents
    Application.ScreenUpdating = oldUpdating
    Application.EnableCancelKey = xlInterrupt
End Sub

' Returns what to add to the failure's message.
Public Function AbandonDrawing() As String
    Dim index As Long, oldAlerts As Boolean, item As Object
    If made Is Nothing Then Exit Function
    Application.EnableCancelKey = xlDisabled  ' a second Esc would leave Excel with calculation off
    If made.Count > 0 Then AbandonDrawing = vbLf & "The unfinished output was removed."
    If afterFailure <> "" Then AbandonDrawing = vbLf & afterFailure
    oldAlerts = Application.DisplayAlerts
    Application.DisplayAlerts = False
    On Error Resume Next  ' undo all that can be undone
    For index = made.Count To 1 Step -1
        Set item = made(index)
        Select Case TypeName(item)
            Case "Workbook": item.Close False
            Case "Range": item.ClearContents: ClearStyle item
            Case Else: item.Delete
        End Select
    Next index
    RaiseInterruption  ' one that is left would end the next drawing
    On Error GoTo 0
    Application.DisplayAlerts = oldAlerts
    EndDrawing
End Function

Private Sub AddWorkbook(ByVal sheetName As String, ByVal uses1904 As Boolean)
    Set book = Workbooks.Add(xlWBATWorksheet)
    made.Add book
    book.Date1904 = uses1904
    Set sheet = book.Worksheets(1)
    sheet.Name = sheetName
End Sub

' Without Count, Excel adds as many sheets as are selected.
Private Sub AddSheet(ByVal sheetName As String, ByVal afterSheet As String)
    If afterSheet = "" Then
        Set sheet = book.Worksheets.Add(Before:=book.ActiveSheet, Count:=1)
    Else
        Set sheet = book.Worksheets.Add(After:=book.Sheets(afterSheet), Count:=1)
    End If
    made.Add sheet
    sheet.Name = sheetName
End Sub

Private Sub WriteValues(ByVal target As Range, ByRef grid As Variant)
    If afterFailure = "" Then made.Add target
    target.Value2 = grid
End Sub

' A 0 leaves that part as it is.
Private Sub ApplyStyle(ByVal target As Range, ByVal isItalic As Boolean, ByVal alignment As Long, _
        ByVal topWeight As Long, ByVal bottomWeight As Long)
    If isItalic Then target.Font.Italic = True
    If alignment <> 0 Then target.HorizontalAlignment = alignment
    If topWeight <> 0 Then Rule target.Borders(xlEdgeTop), topWeight
    If bottomWeight <> 0 Then Rule target.Borders(xlEdgeBottom), bottomWeight
End Sub

Private Sub Rule(ByVal edge As Border, ByVal thickness As Long)
    edge.LineStyle = xlContinuous
    edge.Weight = thickness
End Sub

' Only what we set, so that the user's number formats and colours outlast a refresh.
Private Sub ClearStyle(ByVal target As Range)
    target.Font.Italic = False
    target.HorizontalAlignment = xlGeneral
    target.Borders.LineStyle = xlLineStyleNone
    ClearLooks target
End Sub

Private Sub RemoveName(ByVal localName As String)
    Dim index As Long
    For index = sheet.Names.Count To 1 Step -1
        If Right$(sheet.Names(index).Name, Len(localName) + 1) = "!" & localName Then
            sheet.Names(index).Delete
            Exit Sub
        End If
    Next index
End Sub

Private Sub RemoveWorkbookName(ByVal fullName As String)
    Dim index As Long
    For index = book.Names.Count To 1 Step -1
        If book.Names(index).Name = fullName Then book.Names(index).Delete
    Next index
End Sub

' The apostrophe keeps Excel from reading text as a number or a formula.
Private Sub FreezeCells(ByVal target As Range)
    Dim values As Variant, r As Long, c As Long
    values = AsGrid(target.Value2)
    For c = 1 To UBound(values, 2)
        For r = 1 To UBound(values, 1)
            If VarType(values(r, c)) = vbString Then values(r, c) = IIf(values(r, c) = "", Empty, "'" & values(r, c))
        Next r
    Next c
    If target.CountLarge > 1 Then target.ClearContents  ' ends a spill; Excel refuses it for one cell of a merged area
    target.Value2 = values
End Sub
