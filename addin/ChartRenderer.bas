Attribute VB_Name = "ChartRenderer"
' Scatter charts that look as xlregress/xlsx/chart_writer.py writes them. Each step works on the latest chart and series.
' A chart needs its place, its type and its data. Any other property that Excel refuses is passed over.
Option Explicit
Option Private Module

Private Const MARGIN As Double = 4.5
Private Const LINE_WEIGHT As Double = 1.5
Private Const DASH_WEIGHT As Double = 1
Private Const SIDE_SHARE As Double = 0.12
Private Const OUT_OF_MEMORY As Long = 7
Private Const ESC_PRESSED As Long = 18

Public LastRefusedLook As String  ' for Self-test

Private stopNumber As Long
Private stopReason As String
Private holder As ChartObject
Private plot As Chart
Private latest As Series

Public Sub AddChart(ByVal place As Range, ByVal chartName As String, ByVal made As Collection)
    StartChart place.Worksheet, place.Left + MARGIN, place.Top + MARGIN, Inset(place.Width), Inset(place.Height), made
    holder.Name = chartName
    On Error Resume Next
    holder.Placement = xlMove
    PassOver "placement", Err.Number, Err.Description
End Sub

' In the place and size of the chart of that name, which stays until the new one is whole.
Public Sub AddChartOver(ByVal sheet As Worksheet, ByVal chartName As String, ByVal made As Collection)
    Dim earlier As ChartObject
    Set earlier = sheet.ChartObjects(chartName)
    StartChart sheet, earlier.Left, earlier.Top, earlier.Width, earlier.Height, made
    On Error Resume Next
    holder.Placement = earlier.Placement
    PassOver "placement", Err.Number, Err.Description
End Sub

Public Sub TakeName(ByVal sheet As Worksheet, ByVal chartName As String)
    sheet.ChartObjects(chartName).Delete
    holder.Name = chartName
End Sub

Private Sub StartChart(ByVal sheet As Worksheet, ByVal x As Double, ByVal y As Double, ByVal wide As Double, _
        ByVal high As Double, ByVal made As Collection)
    Dim holders As ChartObjects, stray As Series
    Set holders = sheet.ChartObjects
    Set holder = holders.Add(x, y, wide, high)
    made.Add holder
    Set plot = holder.Chart
    Do While plot.SeriesCollection.Count > 0  ' Excel may plot the data around the selection
        Set stray = plot.SeriesCollection(1)
        stray.Delete
    Loop
    plot.ChartType = xlXYScatter
End Sub

' Hidden rows or columns have no size.
Private Function Inset(ByVal size As Double) As Double
    Inset = IIf(size > 20, size - MARGIN, 250)
End Function

Public Sub AddSeries(ByVal xCells As Range, ByVal yCells As Range, ByVal nameFormula As String)
    Dim all As SeriesCollection
    Set all = plot.SeriesCollection
    Set latest = all.NewSeries
    On Error Resume Next
    plot.PlotVisibleOnly = False  ' hidden cells count in the fit, and Excel may drop a series that has no others
    PassOver "hidden cells", Err.Number, Err.Description
    On Error GoTo 0
    RaiseInterruption
    latest.Values = yCells
    latest.XValues = xCells
    On Error Resume Next
    If nameFormula <> "" Then latest.Name = nameFormula
    PassOver "series name", Err.Number, Err.Description
End Sub

Public Sub ShowMarkers(ByVal colour As Long, ByVal size As Long)
    On Error Resume Next
    latest.ChartType = xlXYScatter
    latest.MarkerStyle = xlMarkerStyleCircle
    latest.MarkerSize = size
    latest.MarkerBackgroundColor = colour
    latest.MarkerForegroundColor = colour
    PassOver "markers", Err.Number, Err.Description
End Sub

Public Sub ShowLine(ByVal colour As Long, ByVal isDashed As Boolean)
    On Error Resume Next
    latest.ChartType = xlXYScatterLinesNoMarkers
    PassOver "line", Err.Number, Err.Description
    Stroke latest, colour, isDashed
End Sub

Public Sub AddTrendline(ByVal colour As Long, ByVal legendText As String)
    Dim all As Trendlines, trend As Trendline
    On Error Resume Next
    Set all = latest.Trendlines
    Set trend = all.Add(xlLinear)
    trend.Name = legendText
    PassOver "trendline", Err.Number, Err.Description
    Stroke trend, colour, False
End Sub

' Of a series or a trendline. Late bound: Excel and Office each have a class called LineFormat.
Private Sub Stroke(ByVal drawn As Object, ByVal colour As Long, ByVal isDashed As Boolean)
    Dim outline As Object
    On Error Resume Next
    Set outline = drawn.Format.Line
    outline.Visible = msoTrue
    outline.ForeColor.RGB = colour
    outline.Weight = IIf(isDashed, DASH_WEIGHT, LINE_WEIGHT)
    If isDashed Then outline.DashStyle = msoLineDash
    PassOver "stroke", Err.Number, Err.Description
End Sub

Public Sub SetAxis(ByVal isX As Boolean, ByVal label As String, ByVal lowest As Double, ByVal highest As Double, _
        ByVal unit As Double, ByVal formatCode As String)
    Dim ruler As Axis
    On Error Resume Next
    formatCode = LocalFormat(formatCode)  ' first, since a call may clear Err
    Set ruler = plot.Axes(IIf(isX, xlCategory, xlValue))
    ruler.HasTitle = True
    ruler.AxisTitle.Text = label
    ruler.AxisTitle.Characters.Font.Size = 10
    ruler.AxisTitle.Characters.Font.Bold = False
    If unit > 0 Then  ' else Excel chooses
        ruler.MinimumScale = lowest
        ruler.MaximumScale = highest
        ruler.MajorUnit = unit
    End If
    ruler.HasMajorGridlines = False
    ruler.TickLabelPosition = xlTickLabelPositionLow
    ruler.TickLabels.NumberFormatLocal = formatCode
    If isX Then ruler.Crosses = xlAxisCrossesMinimum
    PassOver "axis", Err.Number, Err.Description
End Sub

' Charts, unlike cells, do not translate "General" or "yyyy" in other editions. A cell of the add-in does it for them.
Private Function LocalFormat(ByVal formatCode As String) As String
    Dim scratch As Range
    Set scratch = ThisWorkbook.Worksheets(1).Range("A1")
    scratch.NumberFormat = formatCode
    LocalFormat = scratch.NumberFormatLocal
    ThisWorkbook.Saved = True
End Function

' Last, because Excel adds a title and a legend of its own as series are added.
Public Sub SetTitle(ByVal heading As String, ByVal withLegend As Boolean)
    On Error Resume Next
    plot.HasTitle = True
    plot.ChartTitle.Text = heading
    plot.ChartTitle.Characters.Font.Size = 12
    plot.ChartTitle.Characters.Font.Bold = True
    plot.HasLegend = withLegend
    If withLegend Then plot.Legend.Position = xlLegendPositionBottom
    holder.ShapeRange.AlternativeText = heading
    PassOver "title", Err.Number, Err.Description
End Sub

Public Sub NamePoint(ByVal seriesNumber As Long, ByVal pointNumber As Long, ByVal isCentred As Boolean)
    Dim named As Series, spot As Point
    On Error Resume Next
    Set named = plot.SeriesCollection(seriesNumber)
    Set spot = named.Points(pointNumber)
    spot.HasDataLabel = True
    spot.DataLabel.ShowSeriesName = True
    spot.DataLabel.ShowValue = False
    spot.DataLabel.Position = IIf(isCentred, xlLabelPositionCenter, xlLabelPositionRight)
    PassOver "name of a point", Err.Number, Err.Description
End Sub

Public Sub Unlist(ByVal seriesNumber As Long)
    Dim entry As LegendEntry
    On Error Resume Next
    Set entry = plot.Legend.LegendEntries(seriesNumber)
    entry.Delete
    PassOver "legend", Err.Number, Err.Description
End Sub

Public Sub SetTextSize(ByVal size As Long)
    Dim ruler As Axis, which As Long
    On Error Resume Next
    For which = xlCategory To xlValue
        Set ruler = plot.Axes(which)
        ruler.AxisTitle.Characters.Font.Size = size
        ruler.TickLabels.Font.Size = size
    Next which
    If plot.HasLegend Then plot.Legend.Format.TextFrame2.TextRange.Font.Size = size
    PassOver "text size", Err.Number, Err.Description
End Sub

Public Sub HideFrame()
    On Error Resume Next
    plot.ChartArea.Format.Line.Visible = msoFalse
    PassOver "frame", Err.Number, Err.Description
End Sub

' The table's rows stand for its Y axis, so it has no titles and no fill, and its plot starts at its top.
Public Sub SetBesideTable(ByVal plotShare As Double)
    Dim ruler As Axis
    On Error Resume Next
    plot.HasTitle = False
    Set ruler = plot.Axes(xlCategory)
    ruler.HasTitle = False
    Set ruler = plot.Axes(xlValue)
    ruler.HasTitle = False
    ruler.MajorTickMark = xlTickMarkNone
    ruler.Format.Line.Visible = msoFalse
    plot.ChartArea.Format.Fill.Visible = msoFalse
    plot.PlotArea.Format.Fill.Visible = msoFalse
    plot.PlotArea.InsideTop = 0
    plot.PlotArea.InsideLeft = holder.Width * SIDE_SHARE
    plot.PlotArea.InsideWidth = holder.Width * (1 - 2 * SIDE_SHARE)
    plot.PlotArea.InsideHeight = holder.Height * plotShare
    PassOver "place of the plot", Err.Number, Err.Description
End Sub

' Last in a procedure that goes on after errors, to note what Excel refused there, if anything.
Public Sub PassOver(ByVal part As String, ByVal number As Long, ByVal reason As String)
    If number = ESC_PRESSED Or number = OUT_OF_MEMORY Then
        stopNumber = number
        stopReason = reason
    ElseIf number <> 0 Then
        LastRefusedLook = part & ", error " & number & ": " & reason
    End If
End Sub

' After each step. Esc and a lack of memory are not about a property, and still end the drawing.
Public Sub RaiseInterruption()
    Dim number As Long
    number = stopNumber
    stopNumber = 0
    If number <> 0 Then Err.Raise number, PRODUCT, stopReason
End Sub
